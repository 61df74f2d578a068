package dev.paddock.operator.org;

import dev.paddock.crds.Api;
import dev.paddock.operator.kube.Release;
import dev.paddock.operator.trust.OrgView;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceQuotaBuilder;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import java.util.List;
import java.util.Map;

/** What the operator puts in an Org's namespace. None of it is owned by the Org, whose deletion removes nothing. */
final class Furnishings {
    private static final String SECURITY = "pod-security.kubernetes.io/";

    /** Warm pods and pods on their way out count too, and so do the Org's own. */
    private static final int PODS_FOR_EACH_RUN = 4;

    private static final int SPARE_PODS = 20;

    private Furnishings() {}

    static Map<String, String> namespaceLabels(OrgView org) {
        return Map.of(
                Api.ORG_LABEL,
                org.name(),
                "paddock.dev/environment",
                org.trust().environment(),
                SECURITY + "enforce",
                "restricted",
                SECURITY + "enforce-version",
                "latest");
    }

    /** The binding comes first, since it gives the right to make the others. */
    static List<HasMetadata> of(OrgView org, String releaseNamespace) {
        return List.of(
                new RoleBindingBuilder()
                        .withMetadata(meta(org, Release.ORG_ROLE))
                        .withNewRoleRef("rbac.authorization.k8s.io", "ClusterRole", Release.ORG_ROLE)
                        .addNewSubject()
                        .withKind("ServiceAccount")
                        .withNamespace(releaseNamespace)
                        .withName(Release.OPERATOR)
                        .endSubject()
                        .build(),
                new ServiceAccountBuilder()
                        .withMetadata(meta(org, Release.RUNNER))
                        .withAutomountServiceAccountToken(false)
                        .build(),
                networkPolicy(org, releaseNamespace),
                new ResourceQuotaBuilder()
                        .withMetadata(meta(org, Release.RUNNER))
                        .withNewSpec()
                        .addToHard(
                                "pods",
                                new Quantity(
                                        Integer.toString(org.maxConcurrentRuns() * PODS_FOR_EACH_RUN + SPARE_PODS)))
                        .endSpec()
                        .build());
    }

    static NetworkPolicy networkPolicy(OrgView org, String releaseNamespace) {
        return new NetworkPolicyBuilder()
                .withMetadata(meta(org, Release.RUNNER))
                .withNewSpec()
                .withNewPodSelector()
                .addToMatchLabels(Release.NAME_LABEL, Release.RUNNER)
                .endPodSelector()
                .withPolicyTypes("Ingress", "Egress")
                .addNewEgress()
                .addNewTo()
                .withNewNamespaceSelector()
                .addToMatchLabels("kubernetes.io/metadata.name", releaseNamespace)
                .endNamespaceSelector()
                .withNewPodSelector()
                .addToMatchLabels(Release.NAME_LABEL, Release.OPERATOR)
                .endPodSelector()
                .endTo()
                .addNewPort()
                .withProtocol("TCP")
                .withPort(new IntOrString(Release.RUNNER_PORT))
                .endPort()
                .endEgress()
                .endSpec()
                .build();
    }

    private static ObjectMeta meta(OrgView org, String name) {
        return new ObjectMetaBuilder()
                .withNamespace(org.namespace())
                .withName(name)
                .addToLabels(Api.ORG_LABEL, org.name())
                .addToLabels("app.kubernetes.io/managed-by", Release.OPERATOR)
                .build();
    }
}
