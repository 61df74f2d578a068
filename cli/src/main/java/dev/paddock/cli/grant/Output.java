package dev.paddock.cli.grant;

import dev.paddock.core.Text;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** Prints grants for people or for programs. */
final class Output {
    enum Format {
        text,
        json
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text, or json for one grant a line.")
    Format format = Format.text;

    void inFull(PrintWriter out, Grant grant) {
        out.println(format == Format.json ? Text.printable(grant.tree().toString()) : grant.inFull());
    }

    void list(PrintWriter out, List<Grant> grants) {
        if (format == Format.json) {
            grants.forEach(grant -> inFull(out, grant));
            return;
        }
        List<List<String>> rows = Stream.concat(
                        Stream.of(Grant.COLUMNS), grants.stream().map(Grant::row))
                .toList();
        String layout = IntStream.range(0, Grant.COLUMNS.size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj(width -> "%-" + width + "s")
                .collect(Collectors.joining("   "));
        rows.forEach(row -> out.println(layout.formatted(row.toArray()).stripTrailing()));
    }
}
