package dev.paddock.e2e.bench;

import static dev.paddock.e2e.harness.Operations.exec;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Agent;
import dev.paddock.e2e.harness.AtOnce;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.McpSession;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Witness;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Operations on open runs, over HTTP and MCP, beside {@code kubectl exec} in a pod that is already there. */
@DisruptiveTest
@ExtendWith(Report.Extension.class)
class OperationsBench {
    private static final JsonNode TRUE = exec("true");
    private static final int WARM_UPS = 2000;
    private static final int LONG_RUN = 10_000;
    private static final int CLIENTS = 16;

    @Test
    void operations(TestOrg org, Witness witness, Report report) throws Exception {
        Agent agent = Agent.of(org.withToolbox("maxRuntimeMs: 1800000"));
        Resource pod = witness.pod();
        Run run = agent.open("");
        McpSession session = McpSession.open(agent);
        String megabyte = "a".repeat(1_000_000);
        ObjectNode large = exec("wc", "-c");
        large.withObjectProperty("args").put("stdin", megabyte);

        Samples small = Samples.time(2, 20, () -> kubectlExec(pod, "", "true"));
        Samples big = Samples.time(1, 10, () -> kubectlExec(pod, megabyte, "wc"));
        report.add(
                "HTTP: true on an open run",
                Samples.time(WARM_UPS, 1000, () -> ok(agent.perform(run, TRUE))),
                "kubectl exec",
                small,
                25);
        report.add(
                "MCP: true on an open run",
                Samples.time(WARM_UPS, 1000, () -> ok(session.perform(TRUE))),
                "kubectl exec",
                small,
                25);
        report.add("MCP: the same through paddock mcp", overStdio(agent), "kubectl exec", small);
        report.add(
                "HTTP: wc of 1 MB", Samples.time(10, 30, () -> ok(agent.perform(run, large))), "kubectl exec -i", big);
        report.add("MCP: wc of 1 MB", Samples.time(10, 30, () -> ok(session.perform(large))), "kubectl exec -i", big);

        longRun(agent, report);

        List<Run> runs = AtOnce.run(CLIENTS, _ -> agent.open(""));
        eachOfMany(20, client -> ok(agent.perform(runs.get(client), TRUE)));
        report.add(
                "HTTP: time for each operation, %d open runs".formatted(CLIENTS),
                eachOfMany(300, client -> ok(agent.perform(runs.get(client), TRUE))),
                CLIENTS + " kubectl exec at once",
                eachOfMany(5, _ -> kubectlExec(pod, "", "true")),
                50);
    }

    private static void longRun(Agent agent, Report report) throws Exception {
        Run run = agent.open("");
        try (var writes = new OperatorWrites()) {
            Samples early = Samples.time(50, 100, () -> ok(agent.perform(run, TRUE)));
            long before = writes.count();
            Samples late = Samples.time(LONG_RUN - 250, 100, () -> ok(agent.perform(run, TRUE)));
            report.add("HTTP: a run's 10,000th operation", late, "its 100th", early, 1);
            report.add(
                    "Kubernetes writes and reviews meanwhile",
                    Samples.ofCount(writes.count() - before),
                    "operations",
                    Samples.ofCount(LONG_RUN - 150));
        }
    }

    private static Samples overStdio(Agent agent) throws Exception {
        Process bridge = new ProcessBuilder(
                        "paddock", "mcp", "--manifest=toolbox", "--kubeconfig=" + agent.kubeconfig())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (var out = bridge.outputWriter(UTF_8);
                var in = bridge.inputReader(UTF_8)) {
            out.append(McpSession.INITIALIZE + "\n").flush();
            assertThat(in.readLine()).contains("serverInfo");
            return Samples.time(200, 500, () -> {
                out.append(McpSession.message(TRUE) + "\n").flush();
                ok(Json.parse(in.readLine()).at("/result/structuredContent"));
            });
        } finally {
            bridge.waitFor();
        }
    }

    /** The whole time, divided by all that the clients did in it. */
    private static Samples eachOfMany(int each, IntConsumer action) {
        long began = System.nanoTime();
        AtOnce.run(CLIENTS, client -> {
            IntStream.range(0, each).forEach(_ -> action.accept(client));
            return client;
        });
        return Samples.ofNanos((System.nanoTime() - began) / CLIENTS / each);
    }

    private static void kubectlExec(Resource pod, String stdin, String program) {
        Command.run(
                        stdin,
                        List.of(
                                "kubectl",
                                "exec",
                                "--stdin=" + !stdin.isEmpty(),
                                "--namespace",
                                pod.namespace(),
                                pod.name(),
                                "--",
                                "/runtime/bin/" + program))
                .succeeded();
    }

    private static void ok(JsonNode result) {
        assertThat(result.path("status").asText()).as(result::toString).isEqualTo("ok");
    }
}
