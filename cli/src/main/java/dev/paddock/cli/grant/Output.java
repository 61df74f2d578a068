package dev.paddock.cli.grant;

import dev.paddock.cli.run.Table;
import dev.paddock.core.Text;
import java.io.PrintWriter;
import java.util.List;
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
        Table.print(out, rows);
    }
}
