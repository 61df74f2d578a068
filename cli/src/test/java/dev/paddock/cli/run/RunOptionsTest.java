package dev.paddock.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.cli.Cli;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunOptionsTest {
    @TempDir
    Path folder;

    @Test
    void inputsGetTheirPathsAsPeopleWriteThem() throws IOException {
        Path data = Files.createDirectory(folder.resolve("data"));
        Path file = Files.writeString(data.resolve("a b.csv"), "");

        assertThat(Inputs.of(List.of(
                                file.toString(), data + "/", "./x//y=" + file, "/workspace/z/=" + file, "all/=" + data))
                        .files()
                        .keySet())
                .containsExactly("inputs/a b.csv", "inputs/data/a b.csv", "x/y", "z/a b.csv", "all/a b.csv");
        assertThatThrownBy(() -> Inputs.of(List.of("a=" + file, "./a=" + file))).hasMessageContaining("two inputs");
        assertThatThrownBy(() -> Inputs.of(List.of("../a=" + file))).hasMessageContaining("..");
    }

    @Test
    void aFolderSendsNothingThatLiesOutsideIt() throws IOException {
        Path data = Files.createDirectory(folder.resolve("data"));
        Files.createSymbolicLink(data.resolve("link"), Files.writeString(folder.resolve("private"), ""));

        assertThatThrownBy(() -> Inputs.of(List.of(data.toString())))
                .hasMessageContaining("link is no file of that folder");
    }

    @Test
    void aBadRequestIsRefusedBeforeAnyConnection() {
        assertThat(Cli.run("run", "--manifest", "toolbox").code()).isEqualTo(2);
        assertThat(Cli.run("run", "--manifest", "toolbox", "--input", "a=" + folder + "/absent", "--", "true"))
                .isEqualTo(new Cli(125, "", "paddock: " + folder + "/absent: no such file or folder\n"));
    }

    @Test
    void sinceIsAnAgeADateOrATime() {
        Instant now = Instant.parse("2027-01-05T12:00:00Z");

        assertThat(Stream.of("1d12h", "2160m", "2027-01-04", "2027-01-04T02:00:00+02:00")
                        .map(text -> RunsCommand.moment(text, now)))
                .containsOnly(Instant.parse("2027-01-04T00:00:00Z"));
        for (String text : List.of("", "5", "yesterday", "2027-01-04T02:00")) {
            assertThatThrownBy(() -> RunsCommand.moment(text, now)).hasMessageContaining("--since");
        }
    }

    @Test
    void aTerminalGetsLinesAndTabsAndNoOtherControl() throws IOException {
        var shown = new ByteArrayOutputStream();
        String padding = "a".repeat(8191);

        new ChildStream(shown, true)
                .copy(new ByteArrayInputStream((padding + "\r\n$1\\\t\033[2J\u009b\r").getBytes(UTF_8)));

        assertThat(shown.toString(UTF_8)).isEqualTo(padding + "\n$1\\\t\\u001b[2J\\u009b\\u000d");
    }
}
