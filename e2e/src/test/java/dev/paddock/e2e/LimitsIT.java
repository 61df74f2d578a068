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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A run at a limit ends with the true reason, and disturbs no other. */
@ClusterTest
class LimitsIT {

    private static final String LIMITS = "limits: {memory: 128Mi, workspace: 32Mi, processes: 24}";

    /** Each is Python in which {@code N} is first a size within the limit and then one past it. */
    @ParameterizedTest(name = "{0}: {3}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            out_of_memory  | 16 | 400 | b'x' * (N << 20)
            workspace_full | 4  | 48  | open('tmp/large', 'wb').write(b'x' * (N << 20))
            workspace_full | 4  | 48  | [open(f'tmp/{i}', 'wb').write(b'x' * (1 << 20)) for i in range(N)]
            """)
    void runAtItsLimitFailsAloneWithTheTrueReason(
            String reason, String within, String past, String code, TestOrg org, TestOrg other) {
        List<Run> neighbours = neighbours(org.set(LIMITS).withToolbox(), other.withToolbox());

        Run run = org.run(python(code.replace("N", within)), python(code.replace("N", past)))
                .await("Failed", reason);

        assertThat(run.outcomes()).containsExactly("ok", reason);
        assertUndisturbed(neighbours);
    }

    @Test
    void eachRunHasItsOwnAllowanceOfProcesses(TestOrg org) {
        org.set(LIMITS).withToolbox();
        String forks = """
                import os, time
                children = 0
                try:
                    while children < 100:
                        if os.fork() == 0:
                            time.sleep(250)
                            os._exit(0)
                        children += 1
                except BlockingIOError:
                    pass
                print(children, end='', flush=True)
                """;
        List<Run> hog = List.of(org.run(python(forks + "time.sleep(250)")).awaitDispatch(1));

        Run run = org.run(python(forks), python(forks)).awaitSuccess();

        assertThat(Integer.parseInt(run.stdout(1))).isBetween(16, 24);
        assertThat(run.stdout(2)).as("the first operation's processes are gone").isEqualTo(run.stdout(1));
        assertUndisturbed(hog);
    }

    @Test
    void runEndsAtTheManifestsMaxRuntime(TestOrg org) {
        org.withToolbox("maxRuntimeMs: 4000");

        Run run = org.run(Stream.generate(() -> exec("sleep", "1")).limit(20).toArray(JsonNode[]::new))
                .await("Failed", "max_runtime_exceeded");

        assertThat(run.outcomes()).hasSizeLessThanOrEqualTo(5);
        org.awaitNoPods();
    }

    private static List<Run> neighbours(TestOrg... orgs) {
        List<Run> runs =
                Stream.of(orgs).map(org -> org.run(exec("sleep", "250"))).toList();
        runs.forEach(run -> run.awaitDispatch(1));
        return runs;
    }

    private static void assertUndisturbed(List<Run> neighbours) {
        for (Run neighbour : neighbours) {
            neighbour.org().run(exec("true")).awaitSuccess();
            assertThat(neighbour.await("Running", "").eventTypes("op-1")).doesNotContain("sandbox.exec.finished");
        }
    }
}
