package dev.paddock.operator.manifest;

import static dev.paddock.core.Reason.ORG_NOT_READY;

import dev.paddock.core.RefusedException;
import dev.paddock.core.manifest.Gate;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.signature.Verdict;
import dev.paddock.crds.Condition;
import dev.paddock.crds.RunnerManifest;
import dev.paddock.operator.kube.Conditions;
import dev.paddock.operator.kube.Debouncer;
import dev.paddock.operator.kube.Events;
import dev.paddock.operator.kube.Statuses;
import dev.paddock.operator.kube.Triggers;
import dev.paddock.operator.pool.Pools;
import dev.paddock.operator.trust.Admitted;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.Gatekeeper;
import dev.paddock.operator.trust.Tenancy;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Shows the gate's verdict on a manifest, and wakes by itself when time will change it. */
@Singleton
public final class ManifestReconciler implements Reconciler<RunnerManifest> {
    /** A pod that is claimed and replaced within this time costs no write. */
    private static final Duration POOL_DELAY = Duration.ofMillis(1500);

    private final Triggers<RunnerManifest> triggers = new Triggers<>();
    private final Catalog catalog;
    private final Gatekeeper gatekeeper;
    private final Pools pools;
    private final Statuses statuses;
    private final Events events;
    private final Clock clock;

    ManifestReconciler(
            Catalog catalog, Gatekeeper gatekeeper, Pools pools, Statuses statuses, Events events, Clock clock) {
        this.catalog = catalog;
        this.gatekeeper = gatekeeper;
        this.pools = pools;
        this.statuses = statuses;
        this.events = events;
        this.clock = clock;
    }

    @Override
    public List<EventSource<?, RunnerManifest>> prepareEventSources(EventSourceContext<RunnerManifest> context) {
        catalog.onChange((namespace, manifest) -> {
            if (manifest == null) {
                catalog.manifestNames(namespace).forEach(name -> triggers.reconcile(new ResourceID(name, namespace)));
            }
        });
        pools.onChange(new Debouncer<>(POOL_DELAY, triggers::reconcile)::request);
        return List.of(triggers);
    }

    @Override
    public UpdateControl<RunnerManifest> reconcile(RunnerManifest resource, Context<RunnerManifest> context) {
        catalog.accept(resource);
        ObjectMeta meta = resource.getMetadata();
        Instant now = clock.instant();
        Optional<RunnerManifest.Status> shown = statuses.shown(resource);
        var conditions =
                new Conditions(shown.map(RunnerManifest.Status::conditions).orElse(null), meta.getGeneration(), now);
        Optional<Admitted> admitted = Optional.empty();
        try {
            admitted = Optional.of(gatekeeper.admit(meta.getNamespace(), meta.getName()));
            conditions.set(
                    "Ready",
                    true,
                    "Verified",
                    "signed by %s, and valid until %s"
                            .formatted(
                                    admitted.get().signedBy(),
                                    admitted.get().manifest().expiresAt()));
        } catch (RefusedException e) {
            if (e.refusal().reason() == ORG_NOT_READY
                    && shown.isPresent()
                    && catalog.tenancy(meta.getNamespace())
                            .filter(Tenancy::isUnchecked)
                            .isPresent()) {
                // The operator has just started. The Org's reconciler wakes this one.
                return UpdateControl.noUpdate();
            }
            conditions.set("Ready", false, e.refusal());
        }
        Optional<Manifest> manifest = gatekeeper.manifest(meta.getNamespace(), meta.getName());
        manifest.ifPresent(known -> expiry(known, now, conditions));
        Pools.Figures figures = pools.adjust(meta.getNamespace(), meta.getName());
        Optional<RunnerManifest.PoolStatus> pool =
                admitted.filter(each -> each.poolSize() > 0).map(each -> pool(each.poolSize(), figures, conditions));
        Optional<Gate> gate = gate(meta);
        statuses.write(
                resource,
                new RunnerManifest.Status(
                        meta.getGeneration(),
                        manifest.map(known -> known.hash().toString()).orElse(null),
                        manifest.map(Manifest::runnerIdentity).orElse(null),
                        gate.map(Gate::signature).orElse(null) instanceof Verdict.Verified(String signer)
                                ? signer
                                : null,
                        pool.orElse(null),
                        conditions.list()));
        conditions.list().stream().filter(conditions::isNews).forEach(condition -> announce(resource, condition));
        return gate.flatMap(known -> known.nextChange(now))
                .map(next -> UpdateControl.<RunnerManifest>noUpdate()
                        .rescheduleAfter(Math.max(
                                        0,
                                        Duration.between(clock.instant(), next).toMillis())
                                + 2))
                .orElseGet(UpdateControl::noUpdate);
    }

    private Optional<Gate> gate(ObjectMeta meta) {
        try {
            return gatekeeper.currentGate(catalog.orgOf(meta.getNamespace()), meta.getName());
        } catch (RefusedException _) {
            return Optional.empty();
        }
    }

    private static void expiry(Manifest manifest, Instant now, Conditions conditions) {
        if (now.isBefore(manifest.refreshAt())) {
            conditions.set("Expiring", false, "NotDue", "renew it from " + manifest.refreshAt());
        } else {
            conditions.set(
                    "Expiring",
                    true,
                    "ManifestExpiring",
                    "its time is up at %s; renew it with \"paddock manifest sign\"".formatted(manifest.expiresAt()));
        }
    }

    private static RunnerManifest.PoolStatus pool(int size, Pools.Figures figures, Conditions conditions) {
        if (figures.ready() >= size) {
            conditions.set("PoolReady", true, "PoolFull", "all warm pods are ready");
        } else {
            figures.obstacle()
                    .ifPresentOrElse(
                            obstacle -> conditions.set("PoolReady", false, obstacle),
                            () -> conditions.set("PoolReady", false, "PoolFilling", "warm pods are starting"));
        }
        return new RunnerManifest.PoolStatus(size, figures.ready(), figures.starting());
    }

    private void announce(RunnerManifest resource, Condition condition) {
        switch (condition.reason()) {
            case "NotDue", "PoolFull", "PoolFilling" -> {}
            case "Verified", "OrgNotReady" -> events.normal(resource, condition.reason(), condition.message());
            default -> events.warning(resource, condition.reason(), condition.message());
        }
    }
}
