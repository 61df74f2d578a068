package dev.paddock.cli.print;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Prints for people or for programs. Control characters are spelled out, in a way that leaves JSON valid. */
public final class Output {
    enum Format {
        TEXT,
        JSON
    }

    @Spec(Spec.Target.MIXEE)
    CommandSpec spec;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text, or json for one object a line.")
    Format format = Format.TEXT;

    public boolean isJson() {
        return format == Format.JSON;
    }

    public void print(JsonNode object, String text) {
        printSafe(object, Text.printable(text));
    }

    /** For text that is printable already, but for its line breaks. */
    public void printSafe(JsonNode object, String text) {
        PrintWriter out = spec.commandLine().getOut();
        out.println(isJson() ? Text.printable(object.toString()) : text);
        if (out.checkError()) {
            throw new IllegalStateException("standard output was closed");
        }
    }

    /** A line for people, on standard error. */
    public void remark(String text) {
        spec.commandLine().getErr().println("paddock: " + Text.printable(text));
    }

    /** A column for each field, or an object a line. */
    public void table(List<JsonNode> items, List<String> fields) {
        if (isJson()) {
            items.forEach(item -> print(item, ""));
            return;
        }
        var rows = new ArrayList<List<String>>();
        rows.add(fields.stream()
                .map(field -> field.replaceFirst("(At|Count)$", "").toUpperCase(Locale.ROOT))
                .toList());
        items.forEach(item -> rows.add(fields.stream()
                .map(field -> Text.printable(item.path(field).asText("-")))
                .toList()));
        Table.print(spec.commandLine().getOut(), rows);
    }
}
