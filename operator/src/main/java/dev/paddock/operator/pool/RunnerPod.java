package dev.paddock.operator.pool;

import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.Digest;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.crds.Api;
import dev.paddock.crds.OrgSpec;
import dev.paddock.crds.RunnerManifest;
import dev.paddock.operator.keys.Generation;
import dev.paddock.operator.kube.Owners;
import dev.paddock.operator.kube.Release;
import dev.paddock.operator.kube.Restricted;
import dev.paddock.operator.trust.Admitted;
import dev.paddock.operator.trust.Limits;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.SeccompProfile;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The spec of a runner pod. It depends on the Org and the manifest, and never on a run. */
final class RunnerPod {
    private static final long MAX_REQUESTED_MILLI_CPU = 10;
    private static final long MAX_REQUESTED_MEMORY = 32L << 20;

    /** Room beyond the workspace for the shell's spools, and for a write to be noticed before the kubelet evicts. */
    private static final long DISK_MARGIN = 256L << 20;

    /** The least that Kubernetes allows. */
    private static final long TOKEN_SECONDS = 600;

    private RunnerPod() {}

    /** Pods of equal shape can stand in for each other. */
    record Shape(String owner, Digest terms, Limits limits, OrgSpec.@Nullable Pods placement, String keys) {
        static Shape of(Admitted admitted, Generation keys) {
            return new Shape(
                    admitted.resource().getMetadata().getUid(),
                    admitted.manifest().termsHash(),
                    admitted.limits(),
                    admitted.org().spec().pods(),
                    keys.id());
        }
    }

    static Pod of(String name, Admitted admitted, Generation keys, String gateway, long user) {
        Manifest manifest = admitted.manifest();
        Limits limits = admitted.limits();
        RunnerManifest owner = admitted.resource();
        var placement =
                requireNonNullElse(admitted.org().spec().pods(), new OrgSpec.Pods(null, null, null, null, null));
        String host = gateway.contains(":") ? "[" + gateway + "]" : gateway;
        Quantity disk = bytes(
                limits.workspaceBytes() + DISK_MARGIN + Math.min(limits.workspaceBytes(), manifest.maxOutputBytes()));
        Pod pod = new PodBuilder()
                .withNewMetadata()
                .withName(name)
                .withNamespace(admitted.org().namespace())
                .addToLabels(Release.NAME_LABEL, Release.RUNNER)
                .addToLabels(Api.ORG_LABEL, admitted.org().name())
                .addToLabels(Api.MANIFEST_LABEL, manifest.name())
                .addToOwnerReferences(Owners.reference(owner))
                .endMetadata()
                .withNewSpec()
                .withRestartPolicy("Never")
                .withTerminationGracePeriodSeconds(1L)
                .withServiceAccountName(Release.RUNNER)
                .withAutomountServiceAccountToken(false)
                .withEnableServiceLinks(false)
                .withDnsPolicy("None")
                .withNewDnsConfig()
                .withNameservers("127.0.0.1")
                .endDnsConfig()
                .withSecurityContext(Restricted.pod(admitted.clusterChoosesUser() ? null : user))
                .withRuntimeClassName(placement.runtimeClassName())
                .withNodeSelector(placement.nodeSelector())
                .withTolerations(requireNonNullElse(placement.tolerations(), List.<OrgSpec.Toleration>of()).stream()
                        .map(each -> new Toleration(
                                each.effect(), each.key(), each.operator(), each.tolerationSeconds(), each.value()))
                        .toList())
                .withImagePullSecrets(
                        requireNonNullElse(placement.imagePullSecrets(), List.<OrgSpec.PullSecret>of()).stream()
                                .map(secret -> new LocalObjectReference(secret.name()))
                                .toList())
                .addNewContainer()
                .withName("runner")
                .withImage(manifest.image())
                .withCommand("/runtime/paddock-shell", "--connect")
                .withTerminationMessagePolicy("FallbackToLogsOnError")
                .withSecurityContext(Restricted.container())
                .withEnv(
                        variable("GATEWAY", host + ":" + Release.RUNNER_PORT),
                        variable("CANARY", host + ":" + Release.CANARY_PORT),
                        variable("GATEWAY_NAME", keys.serverName()),
                        variable("GATEWAY_CA", keys.authority()),
                        variable("CAPABILITY_KEY", keys.capabilityPublicKey()),
                        variable("SHARED_UID", String.valueOf(admitted.clusterChoosesUser())),
                        variable("RUNNER_HASH", manifest.runnerHash().toString()))
                .withNewResources()
                .addToLimits("cpu", milliCpu(limits.milliCpu()))
                .addToLimits("memory", bytes(limits.memoryBytes()))
                .addToLimits("ephemeral-storage", disk)
                .addToRequests("cpu", milliCpu(Math.min(limits.milliCpu(), MAX_REQUESTED_MILLI_CPU)))
                .addToRequests("memory", bytes(Math.min(limits.memoryBytes(), MAX_REQUESTED_MEMORY)))
                .addToRequests("ephemeral-storage", bytes(1 << 20))
                .endResources()
                .addNewVolumeMount()
                .withName("workspace")
                .withMountPath("/workspace")
                .endVolumeMount()
                .addNewVolumeMount()
                .withName("token")
                .withMountPath("/run/paddock")
                .withReadOnly(true)
                .endVolumeMount()
                .endContainer()
                .addNewVolume()
                .withName("workspace")
                .withNewEmptyDir()
                .withSizeLimit(disk)
                .endEmptyDir()
                .endVolume()
                .addNewVolume()
                .withName("token")
                .withNewProjected()
                .addNewSource()
                .withNewServiceAccountToken()
                .withAudience(Release.RUNNER)
                .withExpirationSeconds(TOKEN_SECONDS)
                .withPath("token")
                .endServiceAccountToken()
                .endSource()
                .endProjected()
                .endVolume()
                .endSpec()
                .build();
        if (placement.seccompProfile() != null) {
            pod.getSpec()
                    .getSecurityContext()
                    .setSeccompProfile(new SeccompProfile(placement.seccompProfile(), "Localhost"));
        }
        return manifest.allowedOps().contains("browser_step") ? withBrowserVolume(pod) : pod;
    }

    /** Browsers keep their profiles apart from the workspace, where commands could read them. */
    private static Pod withBrowserVolume(Pod pod) {
        return new PodBuilder(pod)
                .editSpec()
                .editFirstContainer()
                .addNewVolumeMount()
                .withName("browser")
                .withMountPath("/run/browser")
                .endVolumeMount()
                .endContainer()
                .addNewVolume()
                .withName("browser")
                .withNewEmptyDir()
                .endEmptyDir()
                .endVolume()
                .endSpec()
                .build();
    }

    private static EnvVar variable(String name, String value) {
        return new EnvVar("PADDOCK_" + name, value, null);
    }

    private static Quantity milliCpu(long amount) {
        return new Quantity(amount + "m");
    }

    private static Quantity bytes(long amount) {
        return new Quantity(amount % (1 << 20) == 0 ? (amount >> 20) + "Mi" : Long.toString(amount));
    }
}
