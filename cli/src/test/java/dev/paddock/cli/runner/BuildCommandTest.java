package dev.paddock.cli.runner;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.cli.Cli;
import dev.paddock.image.Profile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BuildCommandTest {
    @TempDir
    Path folder;

    @Test
    void profileReadsTheSameHoweverItWasSaved() throws IOException {
        Profile clean = read("name: a\noperations: [artifact_read, exec_argv]\nexecutables: [jq]\n");
        String typed =
                "---\r\n# mine\r\nexecutables:\r\n  - {name: 'jq'}  \r\noperations:\r\n- exec_argv\r\n- artifact_read\r\nname: \"a\"";

        assertThat(read("\uFEFF" + typed)).isEqualTo(clean);
        assertThat(BuildCommand.readProfile(
                        Files.writeString(file(), typed, UTF_16).toString()))
                .isEqualTo(clean);
        assertThat(BuildCommand.readProfile("toolbox").operations()).contains("exec_argv", "http_request");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\'', textBlock = """
            executables: [true]                                     | put it in quotes
            executables: [jq, jq]                                   | lists jq a second time
            executables: [/usr/bin/jq]                              | has no folder
            executables: jq                                         | executables must be a list
            executable: [jq]                                        | unknown field "profile.executable"
            name: b                                                 | profile.yaml:3
            executables: [{name: a, pythonPackages: absent}]        | there is nothing at that path
            executables: [{name: a, exclude: ["[a"]}]               | exclude[0]
            executables: [{name: a, files: [{from: ., to: /run}]}]  | the runner uses that path itself
            notSecret: [abc]                                        | 64 lower-case hexadecimal digits
            """)
    void badProfileIsRefusedWithItsCause(String line, String cause) throws IOException {
        Files.writeString(file(), "name: a\noperations: [exec_argv]\n" + line);

        Cli cli = Cli.run("runner", "build", file(), "--output", folder.resolve("image.tar"));

        assertThat(cli.code()).isEqualTo(1);
        assertThat(cli.err()).contains("profile.yaml", cause);
        assertThat(folder.resolve("image.tar")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            toolbox                                   | say where the image goes
            toolbox --push a --platform windows/amd64 | one of amd64, arm64
            toolbox --push a --base b --from c        | leave out --from
            toolbx --push a                           | neither a file nor a stock profile
            """)
    void wrongUsageSaysWhatToDo(String arguments, String advice) {
        Cli cli = Cli.run((Object[]) ("runner build " + arguments).split(" "));

        assertThat(cli.code()).isNotZero();
        assertThat(cli.err()).contains(advice);
    }

    private Profile read(String text) throws IOException {
        return BuildCommand.readProfile(Files.writeString(file(), text).toString());
    }

    private Path file() {
        return folder.resolve("profile.yaml");
    }
}
