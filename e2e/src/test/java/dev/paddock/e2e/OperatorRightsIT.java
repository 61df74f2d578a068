package dev.paddock.e2e;

import static dev.paddock.e2e.AdmissionIT.assertRefused;
import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.User.OPERATOR;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.User;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** How little the operator's own account and a runner's may do. */
@ClusterTest
class OperatorRightsIT {

    private static final String SCOPE = "paddock-operator-scope";

    @Test
    void operatorMakesPodsAndReadsSecretsInOrgNamespacesOnly(TestOrg org) {
        org.apply().awaitReady();

        for (String namespace : List.of(org.namespace(), "default", "kube-system", Release.NAMESPACE)) {
            assertThat(List.of(OPERATOR.can("create", "pods", namespace), OPERATOR.can("get", "secrets", namespace)))
                    .as(namespace)
                    .containsOnly(namespace.equals(org.namespace()));
        }
        assertThat(List.of(
                        List.of("list", "secrets"),
                        List.of("watch", "secrets"),
                        List.of("create", "pods/exec"),
                        List.of("create", "serviceaccounts/token"),
                        List.of("impersonate", "users"),
                        List.of("approve", "capabilitygrants.paddock.dev"),
                        List.of("create", "clusterrolebindings.rbac.authorization.k8s.io"),
                        List.of("escalate", "clusterroles.rbac.authorization.k8s.io"),
                        List.of("delete", "namespaces")))
                .noneMatch(act -> OPERATOR.can(act.getFirst(), act.getLast(), org.namespace()));
    }

    @Test
    void operatorCannotWidenItsOwnReach(TestOrg org) {
        org.apply().awaitReady();
        var own = new Resource("v1", "Namespace", "", org.namespace());
        Resource other = Kube.create(new Resource("v1", "Namespace", "", TestOrg.uniqueName("other")).with(""));
        try {
            assertThat(OPERATOR.tryCreate(binding(own, "paddock"))).isEmpty();
            assertRefused(OPERATOR.tryCreate(binding(other, "paddock")), SCOPE);
            assertRefused(OPERATOR.tryCreate(binding(own, "someone")), SCOPE);

            assertThat(OPERATOR.tryPatch(own, labels("a: b"))).isEmpty();
            assertRefused(OPERATOR.tryPatch(own, labels("paddock.dev/org: acme")), SCOPE);
            assertRefused(OPERATOR.tryPatch(own, labels("pod-security.kubernetes.io/enforce: privileged")), SCOPE);
            assertRefused(
                    OPERATOR.tryPatch(
                            other, labels("paddock.dev/org: a, pod-security.kubernetes.io/enforce: restricted")),
                    SCOPE);

            assertThat(OPERATOR.tryPatch(org.resource(), labels("a: b"))).isEmpty();
            assertRefused(OPERATOR.tryPatch(org.resource(), "spec: {environment: development}"), SCOPE);
        } finally {
            other.delete();
        }
    }

    @Test
    void operatorWritesOnlyItsOwnSecrets(TestOrg org) {
        org.apply().awaitReady();
        Resource secret = org.resource("v1", "Secret", "token");
        String own = "metadata: {labels: {app.kubernetes.io/managed-by: paddock}, annotations: {%s}}\n";

        assertThat(OPERATOR.tryCreate(secret.with(own.formatted("")))).isEmpty();
        assertRefused(OPERATOR.tryCreate(secret.with("")), SCOPE);
        assertRefused(
                OPERATOR.tryCreate(secret.with(own.formatted("kubernetes.io/service-account.name: default")
                        + "type: kubernetes.io/service-account-token")),
                SCOPE);
    }

    @Test
    void operatorsOwnPodMeetsRestrictedPodSecurity(TestOrg org) {
        ObjectNode copy = org.resource("apps/v1", "Deployment", "copy").with("");
        copy.set("spec", Release.DEPLOYMENT.get().get("spec"));
        new Resource("v1", "Namespace", "", org.namespace())
                .patch(labels("pod-security.kubernetes.io/warn: restricted"));
        Supplier<Command> check = () -> kubectl(copy, "create", "--dry-run=server", "--warnings-as-errors", "-f", "-");

        check.get().succeeded();
        copy.withObject("/spec/template/spec").put("hostPID", true);
        assertThat(check.get().failed()).contains("PodSecurity");
    }

    @Test
    void runnersAccountHasNoRights(TestOrg org) {
        org.apply().awaitReady();
        Resource account = org.resource("v1", "ServiceAccount", "paddock-runner");

        assertThat(account.get().isMissingNode()).isFalse();
        assertThat(rights(User.of(account), org))
                .isEqualTo(rights(User.of(org.resource("v1", "ServiceAccount", "nobody")), org))
                .isNotEqualTo(rights(OPERATOR, org));
    }

    private static JsonNode binding(Resource namespace, String account) {
        return new Resource("rbac.authorization.k8s.io/v1", "RoleBinding", namespace.name(), "copy")
                .with("""
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: paddock-operator-org}
                subjects: [{kind: ServiceAccount, name: '%s', namespace: %s}]
                """.formatted(account, Release.NAMESPACE));
    }

    private static String labels(String labels) {
        return "metadata: {labels: {%s}}".formatted(labels);
    }

    private static String rights(User user, TestOrg org) {
        return kubectl("auth", "can-i", "--list", "--as", user.name(), "--namespace", org.namespace())
                .succeeded()
                .lines()
                .sorted()
                .collect(joining("\n"));
    }
}
