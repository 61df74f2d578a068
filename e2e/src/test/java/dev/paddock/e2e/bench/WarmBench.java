package dev.paddock.e2e.bench;

import static dev.paddock.e2e.harness.Operations.exec;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Pools;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs on warm pods, beside the floor that any controller has; and a burst of cold ones, beside Jobs. */
@DisruptiveTest
@ExtendWith(Report.Extension.class)
class WarmBench {

    private static final int WARM_UPS = 20;
    private static final int RUNS = Integer.getInteger("warm.runs", 100);
    private static final int BURST = 100;

    @Test
    void warmRuns(TestOrg org, Report report) {
        Pools.fill(org.withToolbox(), 2);
        try (var floor = new Floor(org);
                var runs = new Stopwatch(org, Resource.PADDOCK, "SandboxRun");
                var writes = new OperatorWrites()) {
            var warm = new ArrayList<Duration>();
            var least = new ArrayList<Duration>();
            for (int i = 0; i < WARM_UPS + RUNS; i++) {
                least.add(floor.time());
                warm.add(timeWarm(org, runs, org.runObject("", exec("true"))));
            }
            Samples ours = Samples.of(warm.subList(WARM_UPS, warm.size()));
            Samples theirs = Samples.of(least.subList(WARM_UPS, least.size()));
            report.add("Resource: warm run of true", ours, "do-nothing controller", theirs, 1 / 2.5);
            report.add(
                    "Resource: the same, p99",
                    Samples.ofNanos(ours.percentile(99)),
                    "its p99",
                    Samples.ofNanos(theirs.percentile(99)),
                    1 / 4.0);

            JsonNode[] hundred = Stream.generate(() -> exec("true")).limit(100).toArray(JsonNode[]::new);
            report.add(
                    "Resource: warm run of 100 operations",
                    Samples.of(times(5, () -> timeWarm(org, runs, org.runObject("", hundred)))),
                    "warm run of one",
                    ours);
            String input = "inputs: [{path: inputs/a, text: %s}]".formatted("a".repeat(500_000));
            report.add(
                    "Resource: warm run with a 500 kB input",
                    Samples.of(times(5, () -> timeWarm(org, runs, org.runObject(input, exec("wc", "inputs/a"))))),
                    "warm run of true",
                    ours);

            long before = writes.settled();
            JsonNode counted = org.runObject("", exec("true"));
            runs.time(counted);
            report.add(
                    "Writes to a warm run before its result",
                    Samples.ofCount(runs.writes(counted)),
                    "allowed",
                    Samples.ofCount(1),
                    1);
            report.add(
                    "All the operator's writes for a warm run",
                    Samples.ofCount(writes.settled() - before),
                    "allowed",
                    Samples.ofCount(8),
                    1);
        }
    }

    @Test
    void burstOfColdRuns(TestOrg org, TestOrg jobs, Report report) {
        org.withToolbox();
        Duration ours;
        try (var runs = new Stopwatch(org, Resource.PADDOCK, "SandboxRun")) {
            ours = runs.time(times(BURST, () -> org.runObject("", exec("true"))).toArray(JsonNode[]::new));
        }
        org.awaitNoPods();
        try (var baseline = new Stopwatch(jobs, "batch/v1", "Job")) {
            Duration theirs =
                    baseline.time(times(BURST, () -> StartBench.job(jobs)).toArray(JsonNode[]::new));
            report.add(
                    "Resource: burst of %d cold runs".formatted(BURST),
                    Samples.of(List.of(ours)),
                    BURST + " Jobs",
                    Samples.of(List.of(theirs)),
                    1);
        }
    }

    /** Afterwards it waits for the refill, so that the next measurement has the node to itself. */
    static Duration timeWarm(TestOrg org, Stopwatch runs, JsonNode run) {
        int pods = Pools.pods(org).size();
        Duration taken = runs.time(run);
        Pools.awaitPods(
                org,
                pods,
                List.of(Resource.of(run).get().at("/status/runner/pod").asText()));
        return taken;
    }

    static <T> List<T> times(int count, Supplier<T> supplier) {
        return Stream.generate(supplier).limit(count).toList();
    }
}
