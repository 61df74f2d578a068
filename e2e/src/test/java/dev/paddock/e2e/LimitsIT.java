package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.python;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A run at a limit ends with the true reason, and disturbs no other. */
@ClusterTest
class LimitsIT {

    private static final String LIMITS = "limits: {memory: 128Mi, workspace: 32Mi, processes: 24}";

    private static final String FORK = """
            import os, time
            for _ in range(SIZE):
                if os.fork() == 0:
                    time.sleep(250)
            """;

    /** Python in which {@code SIZE} is first within a limit and then past it. */
    private record Excess(String reason, String within, String past, String code) {}

    @Test
    void runAtItsLimitFailsAloneWithTheTrueReason(TestOrg org, TestOrg other) {
        // The first holds most of an allowance of processes, which must not count against the others.
        List<Run> neighbours = List.of(
                org.set(LIMITS).withToolbox().run(python(FORK.replace("SIZE", "20") + "time.sleep(250)")),
                other.withToolbox().run(exec("sleep", "250")));
        neighbours.forEach(run -> run.awaitDispatch(1));
        List<Excess> excesses = List.of(
                new Excess("out_of_memory", "16", "400", "b'x' * (SIZE << 20)"),
                new Excess("workspace_full", "4", "48", "open('tmp/large', 'wb').write(b'x' * (SIZE << 20))"),
                new Excess(
                        "workspace_full",
                        "4",
                        "48",
                        "for i in range(SIZE): open(f'tmp/{i}', 'wb').write(b'x' * (1 << 20))"),
                new Excess("process_limit_exceeded", "20", "24", FORK));

        for (Excess excess : excesses) {
            Run run = org.run(
                    python(excess.code().replace("SIZE", excess.within())),
                    python(excess.code().replace("SIZE", excess.past())));

            assertThat(run.await("Failed", excess.reason()).outcomes()).containsExactly("ok", excess.reason());
        }

        for (Run neighbour : neighbours) {
            assertThat(neighbour.await("Running", "").eventTypes("op-1")).doesNotContain("sandbox.exec.finished");
        }
    }

    @Test
    void runEndsAtTheManifestsMaxRuntime(TestOrg org) {
        org.withToolbox("maxRuntimeMs: 4000");

        Run run = org.run(Stream.generate(() -> exec("sleep", "1")).limit(20).toArray(JsonNode[]::new))
                .await("Failed", "max_runtime_exceeded");

        assertThat(run.outcomes()).hasSizeLessThanOrEqualTo(5);
        org.awaitNoPods();
    }
}
