package dev.paddock.operator.inspector;

import static dev.paddock.operator.inspector.Words.percent;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.paddock.operator.ledger.Searches;
import dev.paddock.operator.ledger.Searches.Denial;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * An Org's denials as a chart of stacked columns.
 *
 * @param peak the count at the top of the chart
 * @param cut whether the period has more denials than were counted
 */
record Denials(
        Period period,
        Instant start,
        List<Series> reasons,
        List<Box> boxes,
        long peak,
        List<Denial> latest,
        boolean cut) {
    static final int MAX_COUNTED = 10_000;

    private static final int COLOURS = 6;
    private static final int LATEST = 8;

    /** The rarest reasons share the last colour. */
    record Series(String reason, long count, int colour) {}

    /** Its place is in percentages of the chart. */
    record Box(Series series, long count, Instant from, String x, String y, String width, String height) {}

    public long total() {
        return reasons.stream().mapToLong(Series::count).sum();
    }

    static Denials of(Searches searches, String org, Period period, Instant now) {
        long step = period.step.toMillis();
        int columns = (int) period.length.dividedBy(period.step) + 1;
        long first = now.toEpochMilli() / step - columns + 1;
        List<Denial> found = searches.denials(org, now.minus(period.length), MAX_COUNTED + 1);
        List<Denial> denials = found.subList(0, Math.min(found.size(), MAX_COUNTED));
        List<Series> reasons = ranked(denials);
        Map<Integer, List<Denial>> byColumn = denials.stream()
                .collect(groupingBy(denial -> Math.clamp(denial.time().toEpochMilli() / step - first, 0, columns - 1)));
        long peak = byColumn.values().stream().mapToLong(List::size).max().orElse(0);

        var boxes = new ArrayList<Box>();
        byColumn.forEach((column, within) -> {
            Map<String, Long> counts = counted(within);
            long below = 0;
            for (Series series : reasons) {
                long count = counts.getOrDefault(series.reason(), 0L);
                below += count;
                if (count > 0) {
                    boxes.add(new Box(
                            series,
                            count,
                            Instant.ofEpochMilli((first + column) * step),
                            percent((column + 0.15) / columns),
                            percent(1 - (double) below / peak),
                            percent(0.7 / columns),
                            percent((double) count / peak)));
                }
            }
        });
        return new Denials(
                period,
                Instant.ofEpochMilli(first * step),
                reasons,
                boxes,
                peak,
                denials.stream().limit(LATEST).toList(),
                found.size() > MAX_COUNTED);
    }

    private static List<Series> ranked(List<Denial> denials) {
        List<Map.Entry<String, Long>> counts = counted(denials).entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
                .toList();
        return IntStream.range(0, counts.size())
                .mapToObj(i -> new Series(counts.get(i).getKey(), counts.get(i).getValue(), Math.min(i + 1, COLOURS)))
                .toList();
    }

    private static Map<String, Long> counted(List<Denial> denials) {
        return denials.stream().collect(groupingBy(Denial::reason, counting()));
    }
}
