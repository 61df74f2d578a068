package dev.paddock.operator.kube;

import dev.paddock.crds.CapabilityGrant;
import dev.paddock.crds.RunSpec;
import dev.paddock.crds.SandboxRun;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Proves that the chart's admission policies are in force, by dry runs of requests that they must refuse. */
@Singleton
public final class AdmissionProof {
    /** The policies give the operator no exemption for an object of this name. */
    private static final String PROBE = "paddock-admission-probe";

    private static final String NOBODY = "paddock:nobody";
    /** A changed policy takes up to a second to reach the API server's admission chain. */
    private static final Duration SETTLING = Duration.ofSeconds(2);

    private final KubernetesClient client;
    private final Settings settings;
    private final Watches watches;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

    AdmissionProof(KubernetesClient client, Settings settings, Watches watches) {
        this.client = client;
        this.settings = settings;
        this.watches = watches;
    }

    /** The listener hears when a policy may have come into force or gone out of it. */
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    public void watch() {
        var admission = client.admissionRegistration().v1();
        watch(admission
                .validatingAdmissionPolicies()
                .withLabel(Release.NAME_LABEL, Release.OPERATOR)
                .runnableInformer(0));
        watch(admission
                .validatingAdmissionPolicyBindings()
                .withLabel(Release.NAME_LABEL, Release.OPERATOR)
                .runnableInformer(0));
    }

    private <T> void watch(SharedIndexInformer<T> informer) {
        var watching = new AtomicBoolean();
        Consumer<T> changed = _ -> {
            if (watching.get()) {
                Threads.after(SETTLING, "admission", () -> listeners.forEach(Runnable::run));
            }
        };
        watches.start(informer, changed, changed);
        watching.set(true);
    }

    /** What is wrong with any of the policies in an Org's namespace, if anything is. */
    public Optional<String> gap(String namespace) {
        return approvalGap(namespace)
                .or(() -> gap("paddock-runner-access", pod(namespace)))
                .or(() -> gap("paddock-operator-scope", binding()));
    }

    /** What is wrong with the policies on which approvals rest: who decided, and who asked. */
    public Optional<String> approvalGap(String namespace) {
        var requester = CompletableFuture.supplyAsync(
                () -> gap("paddock-runs", run(namespace)), task -> Threads.start("probe", task::run));
        return gap("paddock-grants", grant(namespace)).or(requester::join);
    }

    /** What is wrong with the named policy, which must refuse to create {@code forbidden}. */
    public Optional<String> gap(String policy, HasMetadata forbidden) {
        try {
            client.resource(forbidden).dryRun().create();
            return Optional.of(
                    "the admission policy %s is not in force; restore it with helm upgrade".formatted(policy));
        } catch (KubernetesClientException e) {
            String cause = Clients.cause(e);
            return cause.contains("ValidatingAdmissionPolicy '" + policy + "'")
                    ? Optional.empty()
                    : Optional.of(
                            "the admission policy %s could not be shown to be in force: %s".formatted(policy, cause));
        }
    }

    private static CapabilityGrant grant(String namespace) {
        var grant = new CapabilityGrant();
        grant.setMetadata(probe(namespace));
        grant.setSpec(new CapabilityGrant.Spec(null, "false", Instant.EPOCH.toString(), null, "Approved", NOBODY));
        return grant;
    }

    private static SandboxRun run(String namespace) {
        var run = new SandboxRun();
        run.setMetadata(probe(namespace));
        run.setSpec(new RunSpec(PROBE, null, null, null, true, null, null, null, true, null, NOBODY, null));
        return run;
    }

    /** An exec can't be tried dry, so its policy also refuses a pod of this name. */
    private static Pod pod(String namespace) {
        return new PodBuilder()
                .withMetadata(probe(namespace))
                .withNewSpec()
                .withServiceAccountName(Release.RUNNER)
                .withSecurityContext(Restricted.pod(null))
                .addNewContainer()
                .withName(PROBE)
                .withImage(PROBE)
                .withSecurityContext(Restricted.container())
                .endContainer()
                .endSpec()
                .build();
    }

    private HasMetadata binding() {
        return new RoleBindingBuilder()
                .withMetadata(probe(settings.namespace()))
                .withNewRoleRef("rbac.authorization.k8s.io", "ClusterRole", Release.ORG_ROLE)
                .build();
    }

    private static ObjectMeta probe(String namespace) {
        return new ObjectMetaBuilder().withName(PROBE).withNamespace(namespace).build();
    }
}
