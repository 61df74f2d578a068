package dev.paddock.operator.telemetry;

import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The values of the gauges at one scrape. */
final class Gauges {
    enum Gauge {
        BUILD_VERSION("Always 1. The label has the operator's version."),
        ACTIVE("1 for the replica that reconciles."),
        ORG_CONDITION("1 if the Org's condition is true."),
        ORG_STORAGE_BYTES("The size of the Org's artifacts."),
        ORG_STORAGE_LIMIT_BYTES("The Org's limit for artifacts."),
        MANIFEST_CONDITION("1 if the RunnerManifest's condition is true."),
        MANIFEST_EXPIRY_TIMESTAMP_SECONDS("When the RunnerManifest expires."),
        POOL_WANTED_PODS("How many warm pods the RunnerManifest asks for."),
        POOL_READY_PODS("How many warm pods wait for a run."),
        RUNS_IN_FLIGHT("Runs that have not ended."),
        DEAD_LETTERS("SandboxRuns with the dead-letter label."),
        APPROVALS_PENDING("CapabilityGrants that wait for a decision."),
        APPROVAL_LONGEST_WAIT_SECONDS("The age of the oldest of those."),
        LEDGER_WRITE_WAIT_SECONDS("How long a trial write to the ledger has gone unanswered."),
        VOLUME_SIZE_BYTES("The size of the operator's volume."),
        VOLUME_AVAILABLE_BYTES("The room left on the operator's volume.");

        private final String help;

        Gauge(String help) {
            this.help = help;
        }
    }

    private final Map<Gauge, Map<Labels, Double>> values = new EnumMap<>(Gauge.class);

    /** {@code labels} are names and values in turn. */
    void add(Gauge gauge, double value, String... labels) {
        series(gauge).merge(Labels.of(labels), value, Double::sum);
    }

    void raise(Gauge gauge, double value, String... labels) {
        series(gauge).merge(Labels.of(labels), value, Math::max);
    }

    MetricSnapshots snapshots() {
        var all = MetricSnapshots.builder();
        values.forEach((gauge, series) -> {
            var snapshot = GaugeSnapshot.builder()
                    .name("paddock_" + gauge.name().toLowerCase(Locale.ROOT))
                    .help(gauge.help);
            series.forEach((labels, value) -> snapshot.dataPoint(new GaugeDataPointSnapshot(value, labels, null)));
            all.metricSnapshot(snapshot.build());
        });
        return all.build();
    }

    private Map<Labels, Double> series(Gauge gauge) {
        return values.computeIfAbsent(gauge, _ -> new HashMap<>());
    }
}
