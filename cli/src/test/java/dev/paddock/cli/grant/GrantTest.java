package dev.paddock.cli.grant;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.core.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class GrantTest {
    private static final Grant DISGUISED = new Grant(Json.read("""
            {"metadata": {"name": "g"}, "spec": {"when": "true\\r\\u001b[2K\\nfalse\\u202e\\u009b\\udb40\\udc41"}}"""));

    @Test
    void noTextOfAGrantDrivesTheTerminal() {
        assertThat(DISGUISED.inFull()).hasLineCount(2).contains("true\\u000d\\u001b[2K\\u000afalse\\u202e\\u009b");
        assertThat(String.join("", DISGUISED.row())).isPrintable();
    }

    @Test
    void jsonIsSafeAndStillExact() {
        var command = new GrantsCommand();
        var text = new StringWriter();
        new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(new PrintWriter(text))
                .parseArgs("-o", "json");

        command.output.printSafe(DISGUISED.tree(), DISGUISED.inFull());

        assertThat(text.toString().strip()).isPrintable();
        assertThat(Json.read(text.toString())).isEqualTo(DISGUISED.tree());
    }
}
