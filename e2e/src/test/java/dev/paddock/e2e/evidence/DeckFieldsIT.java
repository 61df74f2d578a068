package dev.paddock.e2e.evidence;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Operations.python;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.browser.Site;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every kind of event and artifact carries the fields that an auditor is promised. */
@ClusterTest
class DeckFieldsIT {
    /** The two events of a renewal are in {@code ExpiryIT}. */
    private static final List<String> EVENTS = List.of(
            "runner.selected",
            "runner.started",
            "runner.policy.loaded",
            "runner.manifest.loaded",
            "runner.rejected",
            "capability.requested",
            "capability.granted",
            "capability.denied",
            "sandbox.exec.started",
            "sandbox.exec.denied",
            "sandbox.exec.finished",
            "artifact.created",
            "process.timeout",
            "network.denied",
            "path.denied");

    private static final List<String> OF_EVERY_STEP =
            List.of("runId", "operationId", "correlationId", "runnerHash", "policyHash", "manifestHash", "op");
    private static final List<String> OF_AN_OUTCOME = List.of("decision", "durationMs", "artifacts");
    private static final List<String> OF_AN_ARTIFACT =
            List.of("kind", "label", "path", "url", "hash", "redactionLevel", "metadata", "runId", "operationId");
    private static final String CONTENT = "the-content-of-a-file";

    @Test
    void everyOperationAllowedOrDeniedIsFullyRecorded(TestOrg org, Upstream upstream) {
        upstream.equip(
                org,
                "[{name: no-jq, when: 'op == \"exec_argv\" && args.argv[0] == \"jq\"', effect: Deny}]",
                "",
                upstream.tool(org, "site", "methods: [GET]"));
        var outcomes = new LinkedHashMap<JsonNode, String>();
        outcomes.put(op("artifact_write", "{path: outputs/a, content: %s}".formatted(CONTENT)), "ok");
        outcomes.put(op("artifact_read", "path: outputs/a"), "ok");
        outcomes.put(op("artifact_list", "path: outputs"), "ok");
        outcomes.put(python("print('x' * 100_000); print('y', file=open('logs/b', 'w'))"), "ok");
        outcomes.put(Operations.call("site", "GET", "/ping"), "ok");
        outcomes.put(op("exec_argv", "{argv: [sleep, '60'], timeoutMs: 50}"), "timeout");
        outcomes.put(op("artifact_write", "{path: inputs/a, content: a}"), "path_not_writable");
        outcomes.put(op("artifact_read", "path: ../etc/passwd"), "path_outside_workspace");
        outcomes.put(op("artifact_list", "path: /etc"), "path_outside_workspace");
        outcomes.put(exec("jq", "."), "policy_denied");
        outcomes.put(Operations.call("payroll", "GET", "/"), "tool_not_allowed");
        outcomes.put(op("browser_step", "{sessionId: a, action: read}"), "op_not_allowed");

        Run run = org.run(
                "sandboxModes: [workspace-write, network-proxy-only]",
                outcomes.keySet().stream().map(Operations::mayFail).toArray(JsonNode[]::new));
        Run rejected = org.run("sandboxModes: [danger-full-access]", exec("true"));

        assertThat(run.awaitSuccess().outcomes()).containsExactlyElementsOf(outcomes.values());
        assertRecorded(org, run);
        assertThat(Json.texts(run.artifacts(), "kind")).contains("output", "log", "stdout", "denial_report");

        rejected.await("Rejected", "sandbox_mode_not_allowed");
        assertThat(new String(rejected.artifact("denial-report.json"), UTF_8))
                .contains("sandbox_mode_not_allowed", rejected.name());
        assertThat(Stream.concat(run.eventTypes().stream(), rejected.eventTypes().stream()))
                .containsAll(EVENTS);
    }

    @Test
    void soIsEveryBrowserStep(TestOrg org, Upstream upstream) {
        Site site = new Site(org, upstream).equip(Site.FREE);
        String page = site.page("form", "<input><a href=%s>Away</a>".formatted(site.url(site.alias(), "far")));

        Run run = org.run(
                Site.ONLINE,
                Site.navigate(page),
                Site.step("type", "{selector: input, text: %s}".formatted(CONTENT)),
                Operations.mayFail(Site.step("click", "selector: button")),
                Operations.mayFail(Site.step("click", "selector: a")),
                Site.step("close", ""));

        assertThat(run.awaitSuccess().outcomes()).containsExactly("ok", "ok", "not_found", "domain_not_allowed", "ok");
        assertRecorded(org, run);
        assertThat(Json.where(run.artifacts(), "kind", "screenshot")).hasSize(5);
        assertThat(Json.where(run.artifacts(), "kind", "browser_trace")).hasSize(1);
        assertThat(run.eventTypes("op-4")).contains("network.denied");
    }

    private static void assertRecorded(TestOrg org, Run run) {
        JsonNode events = run.events();
        JsonNode artifacts = run.artifacts();
        for (JsonNode step : run.status().path("operations")) {
            List<JsonNode> steps =
                    Json.where(events, "operationId", step.path("id").asText());
            assertThat(steps).hasSizeGreaterThan(2).allSatisfy(event -> assertHas(event, OF_EVERY_STEP));
            assertOutcome(org, step, steps.getLast());
        }
        assertThat(artifacts).allSatisfy(artifact -> assertHas(artifact, OF_AN_ARTIFACT));
        assertThat(events.toString()).doesNotContain(CONTENT, "x".repeat(1000));
    }

    private static void assertOutcome(TestOrg org, JsonNode step, JsonNode last) {
        assertHas(last, OF_AN_OUTCOME);
        assertThat(last.path("reason")).isEqualTo(step.path("reason"));
        if (step.path("status").asText().equals("denied")) {
            assertThat(last.path("type").asText()).isEqualTo("sandbox.exec.denied");
            String hash = Json.where(last.path("artifacts"), "kind", "denial_report")
                    .getFirst()
                    .path("hash")
                    .asText();
            JsonNode report = Json.parse(new String(org.artifact(hash), UTF_8));
            assertHas(report, OF_EVERY_STEP);
            assertThat(report.path("reason")).isEqualTo(step.path("reason"));
        } else if (step.path("op").asText().equals("exec_argv") && !step.has("reason")) {
            assertHas(last, List.of("exitCode"));
            assertThat(last.path("artifacts")).isNotEmpty();
        }
    }

    private static void assertHas(JsonNode object, List<String> fields) {
        assertThat(fields)
                .allSatisfy(field -> assertThat(object.hasNonNull(field))
                        .as("%s in %s", field, object)
                        .isTrue());
    }
}
