package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.call;
import static dev.paddock.e2e.harness.Operations.mayFail;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Operations.python;
import static dev.paddock.e2e.harness.Upstream.BEARER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import dev.paddock.e2e.harness.User;
import dev.paddock.e2e.harness.Witness;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Where a credential never shows, and what one Org never gets of another's. */
@ClusterTest
class SecrecyIT {

    private static final List<String> ECHOES =
            List.of("plain", "base64", "url", "json", "gzip", "chunks", "header", "error", "garbage", "large");

    @Test
    void aPlantedCredentialIsFoundNowhere(TestOrg org, Upstream upstream) {
        // Its end is the same in every escaping, and its start is not.
        String end = UUID.randomUUID().toString();
        String key = "a/b+\"" + end;
        List<String> spellings = List.of(
                end, Base64.getEncoder().encodeToString(key.getBytes(UTF_8)).substring(8, 40));
        org.secret("vendor", Map.of("key", key));
        upstream.equip(
                org,
                Upstream.FREE_COMMANDS,
                "",
                upstream.tool(org, "site", "{methods: [GET, POST], %s}".formatted(BEARER)));
        var operations = new ArrayList<JsonNode>();
        ECHOES.forEach(how -> operations.add(mayFail(call("site", "GET", "/echo/" + how))));
        operations.add(python(
                Upstream.PROXY_CLIENT + """
                import pathlib
                answers = [call("/site/echo/" + how)[-40:] for how in %s]
                print(*answers, sep="\\n")
                files = [path.read_bytes() for path in pathlib.Path("/workspace").rglob("*") if path.is_file()]
                pathlib.Path("outputs/all.txt").write_text(repr([answers, files, token, dict(os.environ)]))
                """.formatted(Json.tree(ECHOES)), "{network: proxy-only, tools: [site]}"));
        operations.add(call("site", "POST", "/echo/plain"));

        Run run = org.run(operations.toArray(JsonNode[]::new));
        Resource grant = run.awaitGrant(operations.size());
        var places = new LinkedHashMap<String, String>();
        places.put("the pod", run.pod().get().toString());
        places.put(
                "the pod's log",
                kubectl("logs", "--namespace", org.namespace(), run.pod().name())
                        .succeeded());
        assertThat(org.approver().decide(grant, "Approved")).isEmpty();
        run.awaitSuccess();
        places.put(
                "the resources and Events",
                kubectl("get", "paddock,events,configmaps", "--namespace", org.namespace(), "--output=json")
                        .succeeded());
        places.put("the ledger", run.events().toString());
        places.put(
                "the operator's log",
                kubectl("logs", "--namespace", Release.NAMESPACE, "deployment/paddock")
                        .succeeded());
        run.artifacts()
                .forEach(artifact -> places.put(
                        artifact.path("path").asText(),
                        new String(org.artifact(artifact.path("hash").asText()), UTF_8)));

        assertThat(Json.texts(Json.tree(upstream.seen(org).findValues("authorization"))))
                .hasSizeGreaterThan(2 * ECHOES.size())
                .containsOnly("Bearer " + key);
        assertThat(places)
                .allSatisfy((place, text) -> assertThat(spellings).as(place).noneMatch(text::contains));
        assertThat(places.get("operations/op-10/body")).hasSize(100_012).endsWith("<[redacted]>");
        assertThat(run.stdout(11).lines().filter(line -> line.contains("<[redacted]>")))
                .hasSize(ECHOES.size() - 1);
        assertThat(onTheOperatorsVolume(List.of(run.name(), spellings.get(0), spellings.get(1))))
                .isEqualTo("True False False\n");
    }

    /** Whether each text is in any file there: the ledger with every result, its write-ahead log, and the artifacts. */
    private static String onTheOperatorsVolume(List<String> texts) {
        JsonNode operator = Release.operatorPod().path("spec");
        var pod = new Resource("v1", "Pod", Release.NAMESPACE, TestOrg.uniqueName("search"));
        ObjectNode object = Witness.pythonPod(pod, """
                import contextlib, mmap, pathlib
                found = dict.fromkeys(%s, False)
                for path in pathlib.Path("/data").rglob("*"):
                    with contextlib.suppress(FileNotFoundError, IsADirectoryError, ValueError), open(path, "rb") as file:
                        data = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
                        found = {text: known or data.find(text.encode()) >= 0 for text, known in found.items()}
                print(*found.values())
                """.formatted(Json.tree(texts)));
        object.withObjectProperty("spec")
                .<ObjectNode>setAll(yaml("volumes: [{name: data, persistentVolumeClaim: {claimName: paddock-data}}]"))
                .setAll(Map.of(
                        "nodeName", operator.get("nodeName"), "securityContext", operator.get("securityContext")));
        object.withObject("/spec/containers/0")
                .setAll(yaml("volumeMounts: [{name: data, mountPath: /data, readOnly: true}]"));
        Kube.create(object);
        try {
            pod.await("ended", ended -> ended.at("/status/phase").asText().matches("Succeeded|Failed"));
            return kubectl("logs", "--namespace", Release.NAMESPACE, pod.name()).succeeded();
        } finally {
            pod.delete();
        }
    }

    @Test
    void neitherOrgUsesTheOthersToolsSecretsGrantsManifestsOrArtifacts(TestOrg one, TestOrg two, Upstream upstream) {
        Map<TestOrg, TestOrg> others = Map.of(one, two, two, one);
        var owned = new LinkedHashMap<TestOrg, String>();
        var approvers = new LinkedHashMap<TestOrg, User>();
        others.forEach((org, other) -> {
            org.secret(org.name(), Map.of("key", "key-of-" + org.name()));
            upstream.equip(
                    org,
                    "[]",
                    "allowedTools: [%s, %s, borrowed]".formatted(one.name(), two.name()),
                    upstream.tool(
                            org,
                            org.name(),
                            "{methods: [GET, POST], %s}".formatted(BEARER.replace("vendor", org.name()))),
                    upstream.tool(org, "borrowed", BEARER.replace("vendor", other.name())));
            User approver = org.approver();
            approvers.put(org, approver);
            assertThat(approver.create(org.resource(Resource.PADDOCK, "CapabilityGrant", "standing")
                            .with("""
                    spec: {when: 'args.path == "/%s"', expiresAt: '2125-01-01T00:00:00Z', decidedBy: '%s'}
                    """.formatted(org.name(), approver.name()))))
                    .isEmpty();
            org.resource(Resource.PADDOCK, "CapabilityGrant", "standing").awaitReady();
            owned.put(
                    org,
                    org.run(op("artifact_write", "{path: outputs/own, content: %s}".formatted(org.name())))
                            .awaitSuccess()
                            .operation(1)
                            .path("hash")
                            .asText());
        });

        others.forEach((org, other) -> {
            Run run = org.run(
                    call(org.name(), "POST", "/" + org.name()),
                    op("artifact_write", "{path: outputs/copy, contentRef: '%s'}".formatted(owned.get(org))),
                    mayFail(call(other.name(), "GET", "/")),
                    mayFail(call("borrowed", "GET", "/")),
                    mayFail(op("artifact_write", "{path: outputs/copy, contentRef: '%s'}".formatted(owned.get(other)))),
                    mayFail(op("http_request", "requestRef: '%s'".formatted(owned.get(other)))),
                    mayFail(call(org.name(), "POST", "/" + other.name())));
            Resource grant = run.awaitGrant(7);
            assertThat(approvers.get(other).decide(grant, "Approved"))
                    .hasValueSatisfying(why -> assertThat(why).contains("forbidden"));
            assertThat(approvers.get(org).decide(grant, "Denied")).isEmpty();

            assertThat(run.awaitSuccess().outcomes())
                    .containsExactly(
                            "ok",
                            "ok",
                            "tool_not_allowed",
                            "upstream_error",
                            "not_found",
                            "not_found",
                            "approval_denied");
            assertThat(Json.texts(Json.tree(upstream.seen(org).findValues("authorization"))))
                    .containsExactly("Bearer key-of-" + org.name());
            assertThat(org.viewer()
                            .get("/v1/orgs/%s/artifacts/%s".formatted(org.name(), owned.get(other)))
                            .statusCode())
                    .isEqualTo(404);
            assertThat(org.viewer()
                            .get("/v1/orgs/%s/artifacts/%s".formatted(other.name(), owned.get(other)))
                            .statusCode())
                    .isEqualTo(403);

            JsonNode signed = other.resource(Resource.PADDOCK, "RunnerManifest", "toolbox")
                    .get()
                    .path("spec");
            Kube.create(
                    org.resource(Resource.PADDOCK, "RunnerManifest", "copied").with("spec: " + signed));
            org.run("runnerManifest: copied", op("artifact_list", "")).await("Rejected", "org_mismatch");
        });
    }
}
