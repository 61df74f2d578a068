package dev.paddock.cli.print;

import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lines up columns. */
public final class Table {
    private Table() {}

    /** The first row is the header. Cells must already be printable. */
    public static void print(PrintWriter out, List<List<String>> rows) {
        String layout = IntStream.range(0, rows.getFirst().size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj(width -> "%-" + width + "s")
                .collect(Collectors.joining("   "));
        rows.forEach(row -> out.println(layout.formatted(row.toArray()).stripTrailing()));
    }
}
