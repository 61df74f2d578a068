package dev.paddock.operator.operation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.crds.RunStatus;
import dev.paddock.operator.ledger.Artifact;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatusBudgetTest {
    @Test
    void smallResultsAreShownWhole() {
        List<RunStatus.Step> steps = List.of(step(1, "hello"), step(2, "again"));

        assertThat(StatusBudget.steps(steps, true)).isEqualTo(steps);
        assertThat(StatusBudget.steps(steps, false))
                .extracting(RunStatus.Step::stdout)
                .containsOnlyNulls()
                .hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"x", "<", "\u0001", "é"})
    void hundredNoisyResultsFitAndTheLatestKeepsItsOutput(String character) {
        String noise = character.repeat(512);

        List<RunStatus.Step> shown = StatusBudget.steps(
                IntStream.range(0, 100).mapToObj(i -> step(i, noise)).toList(), true);

        assertThat(new String(Json.bytes(shown), UTF_8).replace("<", "\\u003c").getBytes(UTF_8).length)
                .isLessThanOrEqualTo(41 << 10);
        assertThat(shown).hasSize(100);
        assertThat(shown.getLast().stdout()).isEqualTo(noise);
    }

    @Test
    void aPathIsListedOnceWithItsLatestBytes() {
        assertThat(StatusBudget.artifacts(List.of(artifact("a", 3), artifact("b", 2), artifact("a", 1))))
                .extracting(listed -> listed.path() + listed.size())
                .containsExactly("b2", "a3");
    }

    private static RunStatus.Step step(int number, String output) {
        return Json.MAPPER.convertValue(
                Map.of("id", "op-" + number, "op", "exec_argv", "status", "ok", "stdout", output, "stderr", output),
                RunStatus.Step.class);
    }

    private static Artifact artifact(String path, int size) {
        return Json.MAPPER.convertValue(
                Map.of("path", path, "size", size, "hash", Digest.of(new byte[size])), Artifact.class);
    }
}
