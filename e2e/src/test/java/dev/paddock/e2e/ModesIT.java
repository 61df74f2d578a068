package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Operations.python;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each sandbox mode lets a child and {@code artifact_write} change. */
@ClusterTest
class ModesIT {

    private static final List<String> FOLDERS = List.of("inputs", "outputs", "tmp", "logs");
    private static final String ALL_MODES =
            "sandboxModes: [read-only, artifact-write, workspace-write, danger-full-access, network-off]";

    @ParameterizedTest(name = "[{0}]")
    @CsvSource(delimiter = '|', textBlock = """
            ''                           | logs                    | ''
            read-only                    | logs                    | ''
            artifact-write               | logs                    | outputs
            workspace-write, network-off | outputs tmp logs        | outputs tmp logs
            danger-full-access           | inputs outputs tmp logs | inputs outputs tmp logs
            """)
    void modeDecidesWhatMayBeWritten(String modes, String byChildren, String byOperation, TestOrg org) {
        org.set("environment: development").withToolbox(ALL_MODES);
        Stream<JsonNode> writes = FOLDERS.stream()
                .map(folder -> Operations.mayFail(op("artifact_write", "{path: %s/op, content: a}".formatted(folder))));
        JsonNode child = python("""
                def writable(folder):
                    try:
                        return open(folder + '/child', 'w').write('a')
                    except PermissionError:
                        return False
                print(*filter(writable, %s), end='')
                """.formatted(Json.tree(FOLDERS)));

        Run run = org.run(
                        "{sandboxModes: [%s], inputs: [{path: inputs/a, text: a}]}".formatted(modes),
                        Stream.concat(writes, Stream.of(child)).toArray(JsonNode[]::new))
                .awaitSuccess();

        assertThat(run.stdout(5)).isEqualTo(byChildren);
        assertThat(run.outcomes().subList(0, 4))
                .isEqualTo(FOLDERS.stream()
                        .map(folder -> byOperation.contains(folder) ? "ok" : "path_not_writable")
                        .toList());
    }

    @Test
    void dangerFullAccessRunsAnyProgramAndIsNeverSilent(TestOrg org) {
        org.set("environment: development").withToolbox("{allowedExecutables: [python], %s}".formatted(ALL_MODES));
        JsonNode unlisted = python("import os; os.execv('/runtime/bin/echo', ['echo', 'ran'])");

        Run confined = org.run(unlisted).await("Failed", "exit_nonzero");
        Run run = org.run("sandboxModes: [danger-full-access]", unlisted).awaitSuccess();

        assertThat(confined.operation(1).path("stderr").asText()).contains("PermissionError");
        assertThat(run.stdout(1)).isEqualTo("ran\n");
        assertThat(run.events().toString()).contains("danger-full-access");
        eventually("a warning")
                .untilAsserted(() -> assertThat(Json.where(run.resource().events(), "type", "Warning")
                                .toString())
                        .contains("danger-full-access"));
    }

    @Test
    void dangerFullAccessNeedsADevelopmentOrg(TestOrg org) {
        org.apply();
        org.toolbox().set(ALL_MODES).sign().apply();

        Run run = org.run("sandboxModes: [danger-full-access]", exec("true"))
                .await("Rejected", "sandbox_mode_not_allowed");

        assertThat(run.message()).contains("development");
        assertThat(org.podsEverSeen()).isEmpty();
    }
}
