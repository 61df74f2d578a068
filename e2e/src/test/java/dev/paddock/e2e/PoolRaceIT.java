package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Operations.python;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Pools;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Runs race for a small pool while the operator is killed. {@code -Drace.runs=200} makes it a longer trial. */
@DisruptiveTest
class PoolRaceIT {
    private static final int RUNS = Integer.getInteger("race.runs", 24);
    private static final int POOL = 5;

    @Test
    void eachPodServesOneRunAndNoneIsLeftOver(TestOrg org) {
        Pools.fill(org.set("limits: {maxConcurrentRuns: 8}").withToolbox(), POOL);
        List<Run> runs = IntStream.range(0, RUNS)
                .mapToObj(i -> org.run(
                        python("print(%d, file=open('outputs/trace', 'a')); print(open('outputs/trace').read(), end='')"
                                .formatted(i))))
                .toList();

        runs.get(RUNS / 3).awaitEnd();
        Release.restart("--grace-period=0", "--force");

        for (int i = 0; i < RUNS; i++) {
            assertThat(runs.get(i).awaitSuccess().stdout(1))
                    .as("what its pod has run")
                    .isEqualTo(i + "\n");
        }
        List<String> served = runs.stream().map(run -> run.pod().name()).toList();
        assertThat(served).doesNotHaveDuplicates();
        Pools.awaitPods(org, POOL, served);
    }
}
