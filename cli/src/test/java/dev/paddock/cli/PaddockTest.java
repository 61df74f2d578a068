package dev.paddock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PaddockTest {
    @Test
    void wrongUsageExitsWithTwoAndCannotDriveTheTerminal() {
        Cli result = Cli.run("version", "\033[2J");

        assertThat(result.code()).isEqualTo(2);
        assertThat(result.err()).contains("\\u001b[2J").doesNotContain("\033");
    }

    @Test
    void noCommandShowsTheCommands() {
        Cli result = Cli.run();

        assertThat(result.code()).isEqualTo(2);
        assertThat(result.err()).contains("Commands:", "version");
    }

    @Test
    void commandHasHelpAtEveryLevel() {
        assertThat(Cli.run("runner", "build", "--help").out()).startsWith("Usage: paddock runner build");
        assertThat(Cli.run("version", "-h").out()).startsWith("Usage: paddock version");
        assertThat(Cli.run("--help").out()).contains("doctor", "runner");
    }

    @Test
    void completionCoversTheCommands() {
        assertThat(Cli.run("completion").out()).contains("_picocli_paddock_version");
    }
}
