package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Api;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Who may do what: callers of the HTTP API, the operator, and a runner's own account. */
@ClusterTest
class AccessIT {

    @Test
    void apiServesRecordsOnlyToAViewerOfThatOrg(TestOrg org, TestOrg other) {
        Run run = org.withToolbox()
                .run(op("artifact_write", "{path: outputs/a, content: private}"))
                .awaitSuccess();
        other.apply().awaitReady();
        String artifact = "/artifacts/" + Hashes.of("private");
        var forTheApiServer = new Api(TestOrg.token(org.serviceAccount("paddock-viewer")));
        var unbound = new Api(TestOrg.token(org.serviceAccount(), "paddock"));

        for (String path :
                List.of(run.apiPath() + "/events", run.apiPath() + "/artifacts", "/v1/orgs/" + org.name() + artifact)) {
            assertThat(org.viewer().get(path).statusCode()).isEqualTo(200);
            assertProblem(new Api("").get(path), 401);
            assertProblem(new Api("not-a-token").get(path), 401);
            assertProblem(forTheApiServer.get(path), 401);
            assertProblem(unbound.get(path), 403);
            assertProblem(other.viewer().get(path), 403);
        }
        assertProblem(other.viewer().get("/v1/orgs/" + other.name() + artifact), 404);
        assertProblem(org.viewer().get("/v1/orgs/" + org.name() + "/runs/absent/events"), 404);
    }

    @Test
    void eventsComeInPages(TestOrg org) {
        Run run = org.withToolbox().run(exec("true")).awaitSuccess();
        List<String> all = Json.texts(run.events(), "hash");

        JsonNode first = org.viewer().json(run.apiPath() + "/events?limit=2");
        JsonNode rest = org.viewer()
                .json(run.apiPath() + "/events?after=" + first.path("next").asText());

        assertThat(Json.texts(first.path("items"), "hash")).isEqualTo(all.subList(0, 2));
        assertThat(Json.texts(rest.path("items"), "hash")).isEqualTo(all.subList(2, all.size()));
        assertThat(rest.hasNonNull("next")).isFalse();
        assertProblem(org.viewer().get(run.apiPath() + "/events?limit=-1"), 400);
    }

    @Test
    void operatorMakesPodsAndReadsSecretsInOrgNamespacesOnly(TestOrg org) {
        org.apply().awaitReady();

        for (String act : List.of("create pods", "get secrets")) {
            assertThat(can(operator(), act, org.namespace())).as(act).isTrue();
            assertThat(can(operator(), act, "default")).as(act).isFalse();
            assertThat(can(operator(), act, "kube-system")).as(act).isFalse();
        }
        for (String act : List.of(
                "list secrets",
                "watch secrets",
                "create pods --subresource=exec",
                "impersonate users",
                "create clusterrolebindings",
                "escalate clusterroles",
                "delete namespaces")) {
            assertThat(can(operator(), act, org.namespace())).as(act).isFalse();
        }
    }

    @Test
    void operatorCannotGrantItselfAnotherNamespace(TestOrg org) {
        org.apply().awaitReady();
        JsonNode own = org.list("rbac.authorization.k8s.io/v1", "RoleBinding").get(0);
        Function<String, Command> bindIn = namespace -> {
            ObjectNode copy = new Resource("rbac.authorization.k8s.io/v1", "RoleBinding", namespace, "copy").with("");
            copy.set("roleRef", own.get("roleRef"));
            copy.set("subjects", own.get("subjects"));
            return kubectl(copy, "create", "--dry-run=server", "--as", operator(), "-f", "-");
        };

        bindIn.apply(org.namespace()).succeeded();
        assertThat(bindIn.apply("kube-system").failed()).contains("ValidatingAdmissionPolicy");
        assertThat(kubectl(
                                "label",
                                "namespace",
                                "kube-system",
                                "paddock.dev/org=" + org.name(),
                                "--dry-run=server",
                                "--as",
                                operator())
                        .failed())
                .containsAnyOf("ValidatingAdmissionPolicy", "forbidden");
    }

    @Test
    void operatorsOwnPodMeetsRestrictedPodSecurity(TestOrg org) {
        org.apply().awaitReady();
        ObjectNode copy = org.resource("apps/v1", "Deployment", "copy").with("");
        copy.set("spec", Release.DEPLOYMENT.get().get("spec"));
        new Resource("v1", "Namespace", "", org.namespace())
                .patch("metadata: {labels: {pod-security.kubernetes.io/warn: restricted}}");
        Supplier<Command> check = () -> kubectl(copy, "create", "--dry-run=server", "--warnings-as-errors", "-f", "-");

        check.get().succeeded();
        copy.withObject("/spec/template/spec").put("hostPID", true);
        assertThat(check.get().failed()).contains("PodSecurity");
    }

    @Test
    void runnersAccountHasNoRights(TestOrg org) {
        JsonNode pod = org.withToolbox()
                .run(exec("sleep", "250"))
                .awaitDispatch(1)
                .pod()
                .get();
        String runner = user(org.namespace(), pod.at("/spec/serviceAccountName").asText());

        assertThat(rights(runner, org))
                .isEqualTo(rights(user(org.namespace(), "nobody"), org))
                .isNotEqualTo(rights(operator(), org));
    }

    private static String rights(String user, TestOrg org) {
        return kubectl("auth", "can-i", "--list", "--as", user, "--namespace", org.namespace())
                .succeeded()
                .lines()
                .sorted()
                .collect(joining("\n"));
    }

    private static String operator() {
        return user(
                Release.NAMESPACE,
                Release.DEPLOYMENT
                        .get()
                        .at("/spec/template/spec/serviceAccountName")
                        .asText());
    }

    private static String user(String namespace, String account) {
        return "system:serviceaccount:" + namespace + ":" + account;
    }

    private static boolean can(String user, String act, String namespace) {
        String answer = kubectl("auth can-i %s --as %s --namespace %s"
                        .formatted(act, user, namespace)
                        .split(" "))
                .stdout();
        assertThat(answer).containsPattern("^(yes|no)");
        return answer.startsWith("yes");
    }

    private static void assertProblem(HttpResponse<byte[]> response, int status) {
        assertThat(response.statusCode()).as("%s", response.uri()).isEqualTo(status);
        assertThat(response.headers().firstValue("Content-Type").orElseThrow()).startsWith("application/problem+json");
        assertThat(Json.parse(new String(response.body(), UTF_8)).path("status").asInt())
                .isEqualTo(status);
    }
}
