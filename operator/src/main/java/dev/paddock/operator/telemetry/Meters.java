package dev.paddock.operator.telemetry;

import static java.util.stream.Collectors.toUnmodifiableSet;

import com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import dev.paddock.core.operation.Operation;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Stream;

/** Counts what has ended. Each label is an Org's name or one of a closed set, so no caller can add a series. */
@Singleton
final class Meters {
    private static final double[] SECONDS = {.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 15, 60, 300};
    private static final Set<String> OPERATIONS = Stream.of(Operation.class.getPermittedSubclasses())
            .map(type -> new SnakeCaseStrategy().translate(type.getSimpleName()))
            .collect(toUnmodifiableSet());

    final PrometheusRegistry registry = new PrometheusRegistry();

    private final Counter runs =
            counter("paddock_runs_finished_total", "Runs that have ended.", "org", "phase", "reason");
    private final Counter operations =
            counter("paddock_operations_total", "Operations that have a result.", "org", "op", "status", "reason");
    private final Histogram starts =
            histogram("paddock_run_start_seconds", "From a run's first ledger entry until it has its pod.");
    private final Histogram durations =
            histogram("paddock_operation_duration_seconds", "From an operation's turn to its durable result.", "op");

    /** The name of an operation, or {@code unknown} for whatever else a caller sent. */
    static String known(String op) {
        return OPERATIONS.contains(op) ? op : "unknown";
    }

    void runEnded(String org, String phase, String reason) {
        runs.labelValues(org, phase, reason).inc();
    }

    void runStarted(Duration wait) {
        starts.observe(wait.toMillis() / 1e3);
    }

    void operationEnded(String org, String op, String status, String reason, long nanos) {
        operations.labelValues(org, known(op), status, reason).inc();
        durations.labelValues(known(op)).observe(nanos / 1e9);
    }

    /** Drops the series of Orgs that are gone. */
    void keepOnly(Set<String> orgs) {
        Stream.of(runs, operations).forEach(counter -> counter.removeIf(labels -> !orgs.contains(labels.getFirst())));
    }

    private Counter counter(String name, String help, String... labels) {
        return Counter.builder()
                .name(name)
                .help(help)
                .labelNames(labels)
                .withoutExemplars()
                .register(registry);
    }

    private Histogram histogram(String name, String help, String... labels) {
        return Histogram.builder()
                .name(name)
                .help(help)
                .labelNames(labels)
                .classicOnly()
                .classicUpperBounds(SECONDS)
                .withoutExemplars()
                .register(registry);
    }
}
