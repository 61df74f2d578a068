package dev.paddock.operator.org;

import static dev.paddock.core.Reason.ORG_NOT_READY;
import static dev.paddock.core.Reason.ORG_SUSPENDED;
import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.crds.Api;
import dev.paddock.crds.Org;
import dev.paddock.operator.kube.AdmissionProof;
import dev.paddock.operator.kube.Clients;
import dev.paddock.operator.kube.Conditions;
import dev.paddock.operator.kube.Events;
import dev.paddock.operator.kube.Statuses;
import dev.paddock.operator.kube.Triggers;
import dev.paddock.operator.kube.Watches;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.OrgView;
import dev.paddock.operator.trust.Tenancy;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.RetryInfo;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Decides whether an Org is ready for runs, and says so in its status. */
@Singleton
public final class OrgReconciler implements Reconciler<Org> {
    /** What isn't watched, such as the quota, is put right this often. */
    private static final Duration UPKEEP = Duration.ofMinutes(10);

    private static final Duration LOOK_AGAIN = Duration.ofSeconds(10);

    private final Triggers<Org> triggers = new Triggers<>();
    private final KubernetesClient client;
    private final Catalog catalog;
    private final Namespaces namespaces;
    private final AdmissionProof proof;
    private final Watches watches;
    private final Statuses statuses;
    private final Events events;
    private final Clock clock;

    OrgReconciler(
            KubernetesClient client,
            Catalog catalog,
            Namespaces namespaces,
            AdmissionProof proof,
            Watches watches,
            Statuses statuses,
            Events events,
            Clock clock) {
        this.client = client;
        this.catalog = catalog;
        this.namespaces = namespaces;
        this.proof = proof;
        this.watches = watches;
        this.statuses = statuses;
        this.events = events;
        this.clock = clock;
    }

    @Override
    public List<EventSource<?, Org>> prepareEventSources(EventSourceContext<Org> context) {
        Consumer<Namespace> namespace = changed -> wake(changed.getMetadata().getName());
        watches.start(client.namespaces().withLabel(Api.ORG_LABEL).runnableInformer(0), namespace, namespace);
        Consumer<NetworkPolicy> policy = changed -> wake(changed.getMetadata().getNamespace());
        watches.start(client.network().v1().networkPolicies().inAnyNamespace().runnableInformer(0), policy, policy);
        proof.onChange(() -> catalog.orgNames().forEach(name -> triggers.reconcile(new ResourceID(name))));
        return List.of(triggers);
    }

    private void wake(String namespace) {
        catalog.orgsNaming(namespace).forEach(name -> triggers.reconcile(new ResourceID(name)));
    }

    @Override
    public UpdateControl<Org> reconcile(Org resource, Context<Org> context) {
        catalog.accept(resource);
        ObjectMeta meta = resource.getMetadata();
        var conditions = new Conditions(
                statuses.shown(resource).map(Org.Status::conditions).orElse(null),
                meta.getGeneration(),
                clock.instant());
        Optional<OrgView> org = Optional.empty();
        boolean held = false;
        try {
            org = catalog.org(meta.getName()).filter(view -> view.uid().equals(meta.getUid()));
            if (org.isEmpty()) {
                return UpdateControl.noUpdate();
            }
            settle(org.get(), conditions);
            held = true;
        } catch (RefusedException e) {
            org.ifPresent(view -> catalog.unsettle(view.namespace(), view.name()));
            conditions.set("Ready", false, e.refusal());
        } catch (KubernetesClientException e) {
            // A new binding takes a moment to count, so the first refusals are not news.
            if (context.getRetryInfo().map(RetryInfo::getAttemptCount).orElse(0) >= 3) {
                report(
                        resource,
                        org,
                        catalog.tenancy(org.orElseThrow().namespace())
                                .filter(tenancy -> tenancy.orgUid().equals(meta.getUid()))
                                .isPresent(),
                        conditions.set(
                                "Ready",
                                false,
                                ORG_NOT_READY.because("its namespace could not be set up: " + Clients.cause(e))));
            }
            throw e;
        }
        report(resource, org, held, conditions);
        boolean well = conditions.list().stream()
                .allMatch(condition -> condition.status().equals("True"));
        return UpdateControl.<Org>noUpdate().rescheduleAfter(well ? UPKEEP : LOOK_AGAIN);
    }

    private void settle(OrgView org, Conditions conditions) {
        Namespace namespace = namespaces.hold(org);
        Optional<String> opening = namespaces.furnish(org);
        boolean clusterChoosesUser =
                namespace.getMetadata().getAnnotations().containsKey("openshift.io/sa.scc.uid-range");
        catalog.settle(org.namespace(), new Tenancy(org.name(), org.uid(), opening, clusterChoosesUser));

        Optional<Refusal> refusal = org.problem().or(() -> opening).map(ORG_NOT_READY::because);
        if (org.trust().suspended()) {
            refusal = Optional.of(ORG_SUSPENDED.because("the Org is suspended; unset spec.suspend to resume"));
        }
        if (catalog.suspendedEverywhere()) {
            refusal = Optional.of(Catalog.RESTORED);
        }
        refusal.ifPresentOrElse(
                cause -> conditions.set("Ready", false, cause),
                () -> conditions.set("Ready", true, "Ready", "runs can start in the namespace " + org.namespace()));

        List<String> problems = org.signers().problems();
        if (requireNonNullElse(org.spec().signers(), List.of()).isEmpty()) {
            conditions.set("SignersValid", false, "NoSigners", "no manifest can be verified; add one to spec.signers");
        } else if (problems.isEmpty()) {
            conditions.set("SignersValid", true, "SignersValid", "every signer can be used");
        } else {
            conditions.set("SignersValid", false, "SignerInvalid", String.join("; ", problems));
        }

        proof.gap(org.namespace())
                .ifPresentOrElse(
                        gap -> conditions.set("AdmissionEnforced", false, "AdmissionNotEnforced", gap),
                        () -> conditions.set(
                                "AdmissionEnforced",
                                true,
                                "AdmissionEnforced",
                                "the admission policies refused their probes"));
    }

    private void report(Org resource, Optional<OrgView> org, boolean held, Conditions conditions) {
        statuses.write(
                resource,
                new Org.Status(
                        resource.getMetadata().getGeneration(),
                        org.filter(_ -> held).map(OrgView::namespace).orElse(null),
                        org.map(view -> view.trust().policyHash().toString()).orElse(null),
                        conditions.list()));
        conditions.list().stream()
                .filter(condition -> condition.status().equals("False") && conditions.isNews(condition))
                .forEach(condition -> events.warning(resource, condition.reason(), condition.message()));
    }
}
