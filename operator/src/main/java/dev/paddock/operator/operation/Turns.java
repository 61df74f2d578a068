package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.CONCURRENCY_LIMIT;
import static java.util.Objects.requireNonNullElse;

import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** Each Org's limit on concurrent runs. Those beyond it wait in order, and no Org waits for another. */
@Singleton
final class Turns {
    private static final class Line {
        final Set<Run> running = new HashSet<>();
        final NavigableSet<Run> waiting = new TreeSet<>(Comparator.comparing((Run run) ->
                        requireNonNullElse(run.resource().getMetadata().getCreationTimestamp(), ""))
                .thenComparingLong(run -> run.arrival));

        void wakeFirst() {
            if (!waiting.isEmpty()) {
                waiting.first().signal.raise();
            }
        }
    }

    private final Map<String, Line> lines = new HashMap<>();

    /** Gives the run its turn, or keeps its place and refuses as {@code concurrency_limit}. */
    synchronized void take(Run run, int limit) {
        Line line = line(run);
        if (line.running.contains(run)) {
            return;
        }
        line.waiting.add(run);
        if (line.running.size() >= limit || !line.waiting.first().equals(run)) {
            throw CONCURRENCY_LIMIT
                    .because(
                            "Org %s runs at most %d at once; this run starts in its turn, or when spec.limits.maxConcurrentRuns is raised"
                                    .formatted(run.request.org(), limit))
                    .exception();
        }
        line.running.add(line.waiting.removeFirst());
        line.wakeFirst();
    }

    /** Counts a run that already has a pod. */
    synchronized void hold(Run run) {
        line(run).running.add(run);
    }

    synchronized void leave(Run run) {
        Line line = line(run);
        line.running.remove(run);
        line.waiting.remove(run);
        line.wakeFirst();
        if (line.running.isEmpty() && line.waiting.isEmpty()) {
            lines.remove(run.request.org());
        }
    }

    private Line line(Run run) {
        return lines.computeIfAbsent(run.request.org(), _ -> new Line());
    }
}
