package dev.paddock.operator.api;

import static dev.paddock.core.Reason.RATE_LIMITED;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.paddock.crds.OrgSpec;
import dev.paddock.operator.trust.Catalog;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/** Limits an Org's requests a second, and how many one caller has open there. Only those who were let in count. */
@Singleton
final class Throttle {
    private static final int DEFAULT_RATE = 5000;
    private static final int MAX_OPEN = 500;

    private record Key(String org, String user) {}

    private final LoadingCache<String, Bucket> buckets =
            Caffeine.newBuilder().expireAfterAccess(Duration.ofMinutes(1)).build(_ -> new Bucket());
    private final ConcurrentMap<Key, Integer> open = new ConcurrentHashMap<>();
    private final Catalog catalog;

    Throttle(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Counts a request, or refuses it as {@code rate_limited}. Returns what to call when it has ended. */
    Runnable admit(String org, String user) {
        int rate = catalog.org(org)
                .map(view -> view.spec().limits())
                .map(OrgSpec.Limits::requestsPerSecond)
                .orElse(DEFAULT_RATE);
        if (!buckets.get(org).take(rate, System.nanoTime())) {
            throw RATE_LIMITED
                    .because("Org %s allows %d requests a second; slow down, or raise spec.limits.requestsPerSecond"
                            .formatted(org, rate))
                    .exception();
        }
        var key = new Key(org, user);
        Runnable release = () -> open.computeIfPresent(key, (_, count) -> count == 1 ? null : count - 1);
        if (open.merge(key, 1, Integer::sum) > MAX_OPEN) {
            release.run();
            throw RATE_LIMITED
                    .because("%s already has %d requests open in Org %s; wait for some".formatted(user, MAX_OPEN, org))
                    .exception();
        }
        return release;
    }

    /** Holds a second's worth of requests. */
    static final class Bucket {
        private double used;
        private long last;

        synchronized boolean take(int rate, long nanos) {
            used = used == 0 ? 0 : Math.clamp(used - Math.max(nanos - last, 0) / 1e9 * rate, 0, rate);
            last = nanos;
            if (used + 1 > rate) {
                return false;
            }
            used++;
            return true;
        }
    }
}
