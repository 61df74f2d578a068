package dev.paddock.operator.telemetry;

import static java.util.stream.Collectors.toMap;

import dev.paddock.core.RefusedException;
import dev.paddock.operator.kube.Settings;
import dev.paddock.operator.kube.Threads;
import dev.paddock.operator.ledger.Database;
import dev.paddock.operator.ledger.OrgRecords;
import dev.paddock.operator.telemetry.Gauges.Gauge;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.OrgView;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Measures the stores. A ledger in trouble keeps its callers waiting, so it is probed on another thread, and the scrape
 * that must report the trouble reports how long the probe has waited.
 */
@Singleton
final class Storage {
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final Database database;
    private final OrgRecords records;
    private final Catalog catalog;
    private final FileStore volume;
    private final Clock clock;
    private @Nullable Thread probe;
    private volatile @Nullable Instant unansweredSince;
    private volatile Map<String, Long> storedBytes = Map.of();

    Storage(Database database, OrgRecords records, Catalog catalog, Settings settings, Clock clock) throws IOException {
        this.database = database;
        this.records = records;
        this.catalog = catalog;
        this.clock = clock;
        volume = Files.getFileStore(settings.data());
    }

    /** Only for the active replica, since no other may write. */
    synchronized void measure(Gauges gauges) throws IOException, InterruptedException {
        if (probe == null || !probe.isAlive()) {
            if (unansweredSince == null) {
                unansweredSince = clock.instant();
            }
            probe = Threads.start("the ledger's probe", this::probe);
        }
        probe.join(PATIENCE);
        Instant since = unansweredSince;
        gauges.add(
                Gauge.LEDGER_WRITE_WAIT_SECONDS,
                since == null ? 0 : Duration.between(since, clock.instant()).toMillis() / 1e3);
        gauges.add(Gauge.VOLUME_SIZE_BYTES, (double) volume.getTotalSpace());
        gauges.add(Gauge.VOLUME_AVAILABLE_BYTES, (double) volume.getUsableSpace());
        storedBytes.forEach((org, bytes) -> readable(org).ifPresent(view -> {
            gauges.add(Gauge.ORG_STORAGE_BYTES, bytes.doubleValue(), "org", org);
            gauges.add(Gauge.ORG_STORAGE_LIMIT_BYTES, (double) view.storageBytes(), "org", org);
        }));
    }

    private void probe() {
        database.confirmActive();
        storedBytes = catalog.orgNames().stream().collect(toMap(org -> org, records::storedBytes));
        unansweredSince = null;
    }

    private Optional<OrgView> readable(String org) {
        try {
            return catalog.org(org);
        } catch (RefusedException _) {
            return Optional.empty();
        }
    }
}
