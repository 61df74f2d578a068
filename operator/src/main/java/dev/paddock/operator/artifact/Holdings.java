package dev.paddock.operator.artifact;

import dev.paddock.core.Digest;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** What one Org's open batches hold and the ledger doesn't know yet: room, and hashes that must not be removed. */
final class Holdings {
    private static final long UNKNOWN = -1;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition removed = lock.newCondition();
    private final Map<Digest, Integer> pins = new HashMap<>();
    private final Set<Digest> leaving = new HashSet<>();
    private long reserved;
    private long recorded = UNKNOWN;

    /** Sets bytes aside, and returns the Org's total with them. */
    long reserve(long bytes, LongSupplier ledger) {
        return locked(() -> {
            reserved += bytes;
            if (recorded == UNKNOWN) {
                recorded = ledger.getAsLong();
            }
            return recorded + reserved;
        });
    }

    /** Keeps a hash from being removed, after waiting for a removal that has begun. */
    void pin(Digest hash) {
        locked(() -> {
            while (leaving.contains(hash)) {
                removed.awaitUninterruptibly();
            }
            return pins.merge(hash, 1, Integer::sum);
        });
    }

    void release(long bytes, Collection<Digest> pinned) {
        locked(() -> {
            pinned.forEach(hash -> pins.computeIfPresent(hash, (_, count) -> count == 1 ? null : count - 1));
            reserved -= bytes;
            recorded = UNKNOWN;
            return pinned;
        });
    }

    /** Returns those that no one holds. They can't be pinned until {@link #endRemoval}. */
    List<Digest> beginRemoval(Collection<Digest> hashes) {
        return locked(() -> hashes.stream()
                .filter(hash -> !pins.containsKey(hash) && leaving.add(hash))
                .toList());
    }

    void endRemoval(Collection<Digest> hashes) {
        locked(() -> {
            hashes.forEach(leaving::remove);
            recorded = UNKNOWN;
            removed.signalAll();
            return hashes;
        });
    }

    private <T> T locked(Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }
}
