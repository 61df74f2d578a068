package dev.paddock.e2e.bench;

import static dev.paddock.e2e.harness.Operations.exec;

import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Pools;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A warm run on an operator that holds many finished runs and live runners, beside one on an empty operator. */
@DisruptiveTest
@ExtendWith(Report.Extension.class)
class ScaleBench {
    private static final int FINISHED = Integer.getInteger("scale.runs", 10_000);
    private static final int RUNNERS = 100;
    private static final int RUNS = 30;

    @Test
    void warmRunAmongManyOthers(TestOrg org, TestOrg crowd, Report report) {
        Pools.fill(org.withToolbox(), 1);
        crowd.set("limits: {maxConcurrentRuns: %d}".formatted(RUNNERS)).withToolbox();
        try (var runs = new Stopwatch(org, Resource.PADDOCK, "SandboxRun")) {
            Supplier<Samples> measure = () -> Samples.of(WarmBench.times(
                    RUNS, () -> WarmBench.timeWarm(org, runs, org.runObject("", exec("true")))));
            var _ = measure.get(); // lets the JIT settle
            Samples empty = measure.get();

            // They are cancelled from the start: each has its resource, status and ledger entries, and needs no pod.
            for (int made = 0; made < FINISHED; made += 100) {
                WarmBench.times(100, () -> crowd.run("cancel: true", exec("true")))
                        .getLast()
                        .awaitEnd();
            }
            Pools.fill(crowd, RUNNERS);
            Pools.awaitPods(crowd, RUNNERS, List.of());

            report.add(
                    "Resource: warm run among %d finished runs and %d runners".formatted(FINISHED, RUNNERS),
                    measure.get(),
                    "on an empty operator",
                    empty,
                    1 / 1.2);
            report.add(
                    "Operator's memory then",
                    Samples.ofBytes(StartBench.workingSet(Release.operatorPod())),
                    "its limit",
                    Samples.ofBytes(512L << 20),
                    1);
        }
    }
}
