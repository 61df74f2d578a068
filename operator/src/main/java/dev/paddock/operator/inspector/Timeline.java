package dev.paddock.operator.inspector;

import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.ledger.Searches;
import dev.paddock.operator.ledger.Searches.Outline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One page of a run's operations, on an axis of running time. Idle time and waits for approval take no room on it, or
 * one coffee break would shrink every bar to nothing.
 *
 * @param earlier the {@code before} of the page before
 * @param later the {@code after} of the page after
 */
record Timeline(
        List<Bar> bars,
        Duration length,
        @Nullable Long earlier,
        @Nullable Long later) {
    static final int SIZE = 50;

    /** {@code left} and {@code width} are percentages. */
    record Bar(Step step, String left, String width) {}

    public Duration half() {
        return length.dividedBy(2);
    }

    public boolean paged() {
        return earlier != null || later != null;
    }

    /** Without a place in the address, the end: that is where a run was stopped, or waits. */
    static Timeline of(Searches searches, RunRecord.Request run, Params here, Instant now) {
        Optional<Long> after = here.number("after");
        List<Outline> page = after.isPresent()
                ? searches.operationsAfter(run, after.get(), SIZE)
                : searches.operationsBefore(run, here.number("before").orElse(Long.MAX_VALUE), SIZE);
        String wanted = here.text("op");
        if (!wanted.isEmpty() && page.stream().noneMatch(each -> each.id().equals(wanted))) {
            page = searches.sequenceOf(run, wanted)
                    .map(sequence -> searches.operationsAfter(run, sequence - 1, SIZE))
                    .orElse(page);
        }
        if (page.isEmpty()) {
            return new Timeline(List.of(), Duration.ZERO, null, null);
        }
        long first = page.getFirst().sequence();
        long last = page.getLast().sequence();
        return drawn(
                page.stream().map(outline -> new Step(outline, now)).toList(),
                searches.operationsBefore(run, first, 1).isEmpty() ? null : first,
                searches.operationsAfter(run, last, 1).isEmpty() ? null : last);
    }

    private static Timeline drawn(List<Step> steps, @Nullable Long earlier, @Nullable Long later) {
        var offsets = new ArrayList<Duration>();
        // For each command, the moment at which the axis would have begun had nothing been left out.
        var origins = new HashMap<String, Instant>();
        Duration end = Duration.ZERO;
        for (Step step : steps) {
            Instant start = step.started().orElse(step.requested());
            Instant origin = start.minus(end);
            String command = step.parent().isEmpty() ? step.id() : step.parent();
            Duration offset = Duration.between(origins.computeIfAbsent(command, _ -> origin), start);
            offsets.add(offset);
            Duration finish = offset.plus(step.duration());
            end = finish.compareTo(end) > 0 ? finish : end;
        }
        var bars = new ArrayList<Bar>();
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            bars.add(new Bar(step, percent(offsets.get(i), end), percent(step.duration(), end)));
        }
        return new Timeline(bars, end, earlier, later);
    }

    private static String percent(Duration part, Duration whole) {
        return Words.percent((double) part.toMillis() / Math.max(whole.toMillis(), 1));
    }
}
