package dev.paddock.operator.custody;

import static dev.paddock.core.Reason.CONCURRENCY_LIMIT;

import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.kube.Durations;
import dev.paddock.operator.ledger.Removals;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Removes an Org's records and the bytes of its artifacts, but never under a backup that is reading them. */
@Singleton
public final class Shredder {
    /** The sole right to remove, back up or restore. */
    interface Turn extends AutoCloseable {
        @Override
        void close();
    }

    private static final int PATIENCE_SECONDS = 30;

    private final Semaphore turn = new Semaphore(1, true);
    private final Removals removals;
    private final ArtifactStore store;
    private final Clock clock;

    public Shredder(Removals removals, ArtifactStore store, Clock clock) {
        this.removals = removals;
        this.store = store;
        this.clock = clock;
    }

    /** Removes the runs that finished longer ago than {@code retention}, and artifacts as old that no run has. */
    public void expire(String org, String retention) throws IOException {
        try (Turn _ = takeTurn()) {
            Instant cutoff = clock.instant().minus(Durations.parse(retention));
            removals.expire(org, cutoff, retention);
            removals.purge(org);
            store.removeUnused(org, cutoff);
        }
    }

    /** Removes all runs and artifacts, and returns the tombstone. */
    public String erase(String org, String erasedBy) throws IOException {
        try (Turn _ = takeTurn()) {
            String tombstone = removals.erase(org, erasedBy);
            removals.purge(org);
            store.removeUnused(org, clock.instant());
            store.removeStrays(org, _ -> true);
            removals.scrub();
            return tombstone;
        }
    }

    Turn takeTurn() throws IOException {
        try {
            if (!turn.tryAcquire(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                throw CONCURRENCY_LIMIT
                        .because("a backup, a restore or a removal is under way; try again when it has ended")
                        .exception();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        }
        return turn::release;
    }
}
