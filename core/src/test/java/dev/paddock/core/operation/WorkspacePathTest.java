package dev.paddock.core.operation;

import static dev.paddock.core.operation.Examples.refusal;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.core.Reason;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WorkspacePathTest {
    private static final List<String> NAMES =
            List.of("", "", ".", "..", "...", "..a", "a", "workspace", "workspace", "workspace2", "我的 文件", "\\");

    @ParameterizedTest
    @CsvSource({
        "./inputs//a.csv, inputs/a.csv",
        "/workspace/inputs/café.csv, inputs/café.csv",
        "//workspace/., .",
        "workspace/a/, workspace/a",
        "%2e%2e/a, %2e%2e/a"
    })
    void pathHasOneSpelling(String typed, String normal) {
        assertThat(WorkspacePath.parse(typed)).hasToString(normal);
    }

    @ParameterizedTest
    @ValueSource(strings = {"..", "inputs/../a", "/", "/etc/passwd", "/workspace2/a", "/workspace/../workspace/a"})
    void pathThatLeavesTheWorkspaceIsRefused(String text) {
        assertThat(refusal(() -> WorkspacePath.parse(text)).reason()).isEqualTo(Reason.PATH_OUTSIDE_WORKSPACE);
    }

    @Test
    void whatTheKernelCannotNameIsInvalid() {
        assertThat(WorkspacePath.parse("é".repeat(127) + "a").segments()).hasSize(1);
        assertThat(WorkspacePath.parse("a/".repeat(2000)).segments()).hasSize(2000);
        for (String text : List.of("", "a\0", Character.toString(0xD800), "é".repeat(128), "a/".repeat(2000) + "a")) {
            assertThat(refusal(() -> WorkspacePath.parse(text)).reason()).isEqualTo(Reason.INVALID_REQUEST);
        }
    }

    @Test
    void beneathComparesWholeNames() {
        WorkspacePath path = WorkspacePath.parse("outputs/ab");

        assertThat(List.of(".", "outputs", "outputs/ab", "output", "outputs/a", "outputs/ab/c"))
                .filteredOn(other -> path.startsWith(WorkspacePath.parse(other)))
                .containsExactly(".", "outputs", "outputs/ab");
    }

    @Test
    void acceptedPathIsWhereTheJdkResolvesItBeneathTheWorkspace() throws URISyntaxException {
        var random = new Random(7);
        int accepted = 0;
        for (int round = 0; round < 5000; round++) {
            String text = random.ints(2 + random.nextInt(5), 0, NAMES.size())
                    .mapToObj(NAMES::get)
                    .collect(joining("/"));
            String absolute = text.startsWith("/") ? text : "/workspace/" + text;
            String resolved =
                    new URI("file", "host", absolute + "/", null).normalize().getPath();

            if (resolved.startsWith("/workspace/") && !(absolute + "/").contains("/../")) {
                WorkspacePath path = WorkspacePath.parse(text);
                assertThat(path.segments().stream().map(name -> name + "/").collect(joining("", "/workspace/", "")))
                        .isEqualTo(resolved);
                assertThat(WorkspacePath.parse(path.toString())).isEqualTo(path);
                accepted++;
            } else {
                assertThat(refusal(() -> WorkspacePath.parse(text)).reason())
                        .as(text)
                        .isEqualTo(Reason.PATH_OUTSIDE_WORKSPACE);
            }
        }
        assertThat(accepted).isBetween(1000, 4000);
    }
}
