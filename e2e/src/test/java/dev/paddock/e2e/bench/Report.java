package dev.paddock.e2e.bench;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * The one table that {@code ./dev bench} prints when all benchmarks have run. A class annotated with
 * {@code @ExtendWith(Report.Extension.class)} gets it as a parameter of its {@code @Test} methods.
 */
public final class Report implements AutoCloseable {

    private static final List<String> HEADER =
            List.of("Measured", "n", "Median", "p99", "Baseline", "Its median", "Ratio", "Goal");
    private static final Set<Integer> TEXT_COLUMNS = Set.of(0, 4, 7);

    private final List<List<String>> rows = new ArrayList<>(List.of(HEADER));

    /** Adds a row. Its ratio is the baseline's median over ours, so more than 1 is better than the baseline. */
    public void add(String what, Samples ours, String baseline, Samples theirs) {
        addRow(what, ours, baseline, theirs, "");
    }

    /** Adds a row that also says whether the ratio reaches the goal. A miss is shown, and fails nothing. */
    public void add(String what, Samples ours, String baseline, Samples theirs, double goal) {
        String verdict = ratio(ours, theirs) >= goal ? "met" : "MISSED";
        addRow(what, ours, baseline, theirs, String.format(Locale.ROOT, "%.2f %s", goal, verdict));
    }

    private void addRow(String what, Samples ours, String baseline, Samples theirs, String goal) {
        rows.add(List.of(
                what,
                String.valueOf(ours.values().size()),
                ours.format(ours.median()),
                ours.format(ours.percentile(99)),
                baseline,
                theirs.format(theirs.median()),
                String.format(Locale.ROOT, "%.2f", ratio(ours, theirs)),
                goal));
    }

    private static double ratio(Samples ours, Samples theirs) {
        if (ours.unit() != theirs.unit()) {
            throw new IllegalArgumentException("can't compare " + ours.unit() + " with " + theirs.unit());
        }
        return (double) theirs.median() / ours.median();
    }

    String table() {
        return rows.stream().map(this::line).collect(joining("\n"));
    }

    private String line(List<String> row) {
        return IntStream.range(0, row.size())
                .mapToObj(column -> cell(row.get(column), column))
                .collect(joining("  "))
                .stripTrailing();
    }

    private String cell(String text, int column) {
        int width =
                rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
        String padding = " ".repeat(width - text.length());
        return TEXT_COLUMNS.contains(column) ? text + padding : padding + text;
    }

    @Override
    public void close() {
        IO.println("\n" + table() + "\n\nRatio: the baseline's median over ours. Higher is better.");
    }

    /** Keeps one report for the whole run; JUnit closes it at the end. */
    public static final class Extension implements ParameterResolver {

        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Report.class;
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .computeIfAbsent(Report.class, _ -> new Report(), Report.class);
        }
    }
}
