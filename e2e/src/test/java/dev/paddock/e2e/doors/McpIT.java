package dev.paddock.e2e.doors;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Agent;
import dev.paddock.e2e.harness.AtOnce;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.McpSession;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The MCP server and its bridge. The tests that use the protocol's own packages are in {@code resources/mcp}. */
@ClusterTest
class McpIT {
    private static final Path CLIENTS = Env.file("e2e/target/test-classes/mcp");

    @Test
    void theOfficialClientWorksOverHttpAndOverStdio(TestOrg org, Upstream upstream) {
        org.secret("vendor", Map.of("key", "the-key"));
        upstream.equip(
                org,
                "[]",
                "",
                upstream.tool(
                        org, "books", "methods: [GET, POST]\ndescription: The company's books.\n" + Upstream.BEARER));

        node("client.test.js", Agent.of(org));

        assertThat(upstream.requests(org))
                .containsExactly("GET /totals", "POST /invoices", "GET /totals", "POST /invoices");
        eventually("each connection's one run to be closed")
                .untilAsserted(() -> assertThat(org.list(Resource.PADDOCK, "SandboxRun")
                                .valueStream()
                                .map(run -> run.at("/status/phase").asText()))
                        .containsExactly("Succeeded", "Succeeded"));
    }

    @Test
    void theServerPassesTheConformanceScenariosThatApplyToIt(TestOrg org) {
        node("conformance.test.js", Agent.of(org.withToolbox()));

        assertThat(org.podsEverSeen()).as("no tool was called").isEmpty();
    }

    @Test
    void aSessionBelongsToItsCallerAndOutlastsItsRun(TestOrg org) {
        Agent agent = Agent.of(org.withToolbox());
        McpSession session = McpSession.open(agent);
        JsonNode call = McpSession.message(exec("true"));

        agent.bearing("").post(McpSession.url(agent), McpSession.INITIALIZE).problem(401);
        agent.bearing(org.viewer().token())
                .post(McpSession.url(agent), McpSession.INITIALIZE)
                .problem(403);
        assertThat(agent.post("/mcp", McpSession.INITIALIZE).problem(400)).contains("manifest");
        assertThat(agent.post(McpSession.url(agent).replace("toolbox", "absent"), McpSession.INITIALIZE)
                        .problem(404))
                .contains("absent");
        assertThat(agent.post(McpSession.url(agent), call).problem(400)).contains("initialize");
        Agent.send(new McpSession(Agent.of(org), session.id()).posting(call)).problem(404);
        Agent.send(session.posting(call).header("MCP-Protocol-Version", "1999-01-01"))
                .problem(400);
        for (String params : List.of("{name: absent}", "{name: exec_argv, arguments: text}", "[]", "null")) {
            assertThat(Agent.send(session.posting(
                                    yaml("{jsonrpc: '2.0', id: 1, method: tools/call, params: %s}".formatted(params))))
                            .json(200)
                            .at("/error/code")
                            .asInt())
                    .as(params)
                    .isEqualTo(-32602);
        }

        assertThat(AtOnce.run(
                        4,
                        _ -> session.perform(op("artifact_write", "{path: tmp/a, content: a}"))
                                .path("status")
                                .asText()))
                .containsOnly("ok");
        JsonNode runs = org.list(Resource.PADDOCK, "SandboxRun");
        assertThat(runs).hasSize(1);
        agent.post(new Run(org, Resource.of(runs.get(0))).apiPath() + "/close", "")
                .json(200);
        assertThat(session.perform(exec("true")).path("message").asText()).contains("empty workspace");
        assertThat(session.perform(exec("cat", "tmp/a")).path("reason").asText())
                .isEqualTo("exit_nonzero");

        assertThat(Agent.send(session.posting("").DELETE()).status()).isEqualTo(204);
        Agent.send(session.posting(call)).problem(404);
    }

    private static void node(String file, Agent agent) {
        install();
        Command.run(
                        "env",
                        "NODE_EXTRA_CA_CERTS=" + Env.get("PADDOCK_CA"),
                        "ORG=" + agent.org().name(),
                        "TOKEN=" + agent.token(),
                        "AGENT_KUBECONFIG=" + agent.kubeconfig(),
                        "node",
                        CLIENTS.resolve(file).toString())
                .succeeded();
    }

    private static synchronized void install() {
        Command.run(
                        "npm",
                        "install",
                        "--prefix",
                        CLIENTS.toString(),
                        "--no-package-lock",
                        "--ignore-scripts",
                        "--no-audit",
                        "--no-fund",
                        "--prefer-offline")
                .succeeded();
    }
}
