package dev.paddock.cli.grant;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.core.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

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
        var output = new Output();
        output.format = Output.Format.json;
        var text = new StringWriter();

        output.list(new PrintWriter(text), List.of(DISGUISED));

        assertThat(text.toString().strip()).isPrintable();
        assertThat(Json.read(text.toString())).isEqualTo(DISGUISED.tree());
    }
}
