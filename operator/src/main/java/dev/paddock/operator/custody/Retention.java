package dev.paddock.operator.custody;

import dev.paddock.operator.kube.Durations;
import dev.paddock.operator.kube.Threads;
import dev.paddock.operator.ledger.OrgRecords;
import dev.paddock.operator.ledger.Removals;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.OrgView;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** Applies each Org's {@code spec.retention}: ten times in that span, and at least hourly. */
@Singleton
public final class Retention {
    private static final Logger LOG = Logger.getLogger(Retention.class);
    private static final Duration TICK = Duration.ofSeconds(1);

    private final Map<String, Instant> lastApplied = new HashMap<>();
    private final Catalog catalog;
    private final OrgRecords records;
    private final Removals removals;
    private final Shredder shredder;
    private final Clock clock;

    Retention(Catalog catalog, OrgRecords records, Removals removals, Shredder shredder, Clock clock) {
        this.catalog = catalog;
        this.records = records;
        this.removals = removals;
        this.shredder = shredder;
        this.clock = clock;
    }

    public void start() {
        // What an earlier operator was removing when it stopped.
        Threads.start("purge", () -> records.names().forEach(removals::purge));
        Threads.start("retention", () -> {
            while (true) {
                Thread.sleep(TICK);
                lastApplied.keySet().retainAll(catalog.orgNames());
                // A restored release changes nothing until someone has looked at it.
                if (!catalog.suspendedEverywhere()) {
                    catalog.readableOrgs().forEach(this::applyIfDue);
                }
            }
        });
    }

    private void applyIfDue(OrgView org) {
        String retention = org.spec().retention();
        try {
            if (retention != null && isDue(org.name(), Durations.parse(retention))) {
                lastApplied.put(org.name(), clock.instant());
                // An Org has no say over what an earlier one of its name left, unless it has adopted that.
                if (records.owner(org.name())
                        .filter(owner -> owner.uid().equals(org.uid()))
                        .isPresent()) {
                    shredder.expire(org.name(), retention);
                }
            }
        } catch (IOException | RuntimeException e) {
            LOG.warnf("the retention of Org %s will be applied later: %s", org.name(), e.getMessage());
        }
    }

    private boolean isDue(String org, Duration retention) {
        Duration interval = Stream.of(retention.dividedBy(10), Duration.ofHours(1))
                .min(Comparator.naturalOrder())
                .orElseThrow();
        return lastApplied.getOrDefault(org, Instant.EPOCH).plus(interval).isBefore(clock.instant());
    }
}
