package dev.paddock.e2e.bench;

import static dev.paddock.e2e.bench.WarmBench.times;
import static dev.paddock.e2e.harness.Operations.exec;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Agent;
import dev.paddock.e2e.harness.Answer;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Pools;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Witness;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Whole runs through the HTTP API, beside the resource; and through the CLI, beside {@code kubectl run}. */
@DisruptiveTest
@ExtendWith(Report.Extension.class)
class WholeRunBench {
    private static final int WARM_UPS = 10;
    private static final int RUNS = Integer.getInteger("warm.runs", 50);
    private static final int POOL = 2;

    @Test
    void overHttp(TestOrg org, Report report) {
        Pools.fill(org.withToolbox(), POOL);
        Agent agent = Agent.of(org);
        try (var runs = new Stopwatch(org, Resource.PADDOCK, "SandboxRun")) {
            var posted = new ArrayList<Duration>();
            var applied = new ArrayList<Duration>();
            for (int i = 0; i < WARM_UPS + RUNS; i++) {
                posted.add(post(agent, exec("true")));
                applied.add(WarmBench.timeWarm(org, runs, org.runObject("", exec("true"))));
            }
            report.add(
                    "HTTP: warm run of true, wait=true",
                    Samples.of(posted.subList(WARM_UPS, posted.size())),
                    "as a resource",
                    Samples.of(applied.subList(WARM_UPS, applied.size())),
                    1);

            JsonNode[] hundred = Collections.nCopies(100, exec("true")).toArray(JsonNode[]::new);
            report.add(
                    "HTTP: warm run of 100 operations",
                    Samples.of(times(5, () -> post(agent, hundred))),
                    "as a resource",
                    Samples.of(times(5, () -> WarmBench.timeWarm(org, runs, org.runObject("", hundred)))));
        }
    }

    @Test
    void throughTheCli(TestOrg org, Witness plain, Report report) throws Exception {
        Agent agent = Agent.of(org.withToolbox());
        String config = " --kubeconfig=" + agent.kubeconfig();
        String run = "paddock run --manifest toolbox" + config;
        String kubectl =
                "kubectl run bench --rm -i --restart=Never --namespace %s --image %s --command -- /runtime/bin/"
                        .formatted(plain.pod().namespace(), Manifest.toolboxImage());
        Path large = Files.write(Env.scratch().resolve("large"), new byte[100_000_000]);

        Samples first = processes(org, 0, 1, run + " -- true");
        Samples baseline = processes(org, 0, 7, kubectl + "true");
        report.add("CLI: its first run of true, no warm pod", first, "kubectl run --rm -i", baseline);
        report.add(
                "CLI: run of true, no warm pod",
                processes(org, 0, 7, run + " -- true"),
                "kubectl run --rm -i",
                baseline);
        Pools.fill(org, POOL);
        report.add(
                "CLI: warm run of true",
                processes(org, POOL, 11, run + " -- true"),
                "kubectl run --rm -i",
                baseline,
                2);
        report.add(
                "CLI: warm run of wc on 100 MB",
                processes(org, POOL, 3, run + " --input " + large + " -- wc -l inputs/large"),
                "kubectl run --rm -i",
                processes(org, POOL, 3, kubectl + "wc -l <" + large));
        report.add(
                "CLI: runs",
                processes(org, POOL, 11, "paddock runs" + config),
                "kubectl get",
                processes(org, POOL, 11, "kubectl get sandboxruns" + config));
        Files.delete(large);
    }

    private static Duration post(Agent agent, JsonNode... operations) {
        JsonNode spec = agent.spec("", operations);
        long began = System.nanoTime();
        Answer answer = agent.post("runs?wait=true", spec);
        Duration taken = Duration.ofNanos(System.nanoTime() - began);
        assertThat(answer.json(201).at("/status/phase").asText()).isEqualTo("Succeeded");
        Pools.awaitPods(
                agent.org(),
                POOL,
                List.of(answer.json(201).at("/status/runner/pod").asText()));
        return taken;
    }

    /** Each starts when the pod of the last is gone and the pool is full again. */
    private static Samples processes(TestOrg org, int pool, int count, String line) {
        return Samples.of(times(count, () -> {
            long began = System.nanoTime();
            Command.run("sh", "-c", line).succeeded();
            Duration taken = Duration.ofNanos(System.nanoTime() - began);
            Pools.awaitPods(org, pool, org.list(Resource.PADDOCK, "SandboxRun").findValuesAsText("pod"));
            return taken;
        }));
    }
}
