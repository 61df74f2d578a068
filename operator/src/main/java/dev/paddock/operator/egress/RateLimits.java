package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.RATE_LIMITED;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.paddock.core.Refusal;
import dev.paddock.core.policy.Tool;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** Counts each tool's requests over the last minute, across all of an Org's runs. */
@Singleton
public final class RateLimits {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private record Key(String namespace, String tool) {}

    private final Clock clock;
    private final LoadingCache<Key, Deque<Instant>> recent =
            Caffeine.newBuilder().expireAfterAccess(MINUTE).build(_ -> new ArrayDeque<>());

    RateLimits(Clock clock) {
        this.clock = clock;
    }

    /** Counts one request, unless it is one too many. */
    public Optional<Refusal> take(Caller caller, Tool tool) {
        if (tool.requestsPerMinute().isEmpty()) {
            return Optional.empty();
        }
        long limit = tool.requestsPerMinute().getAsLong();
        Deque<Instant> times = recent.get(new Key(caller.namespace(), tool.name()));
        synchronized (times) {
            Instant now = clock.instant();
            while (!times.isEmpty() && !times.getFirst().plus(MINUTE).isAfter(now)) {
                times.removeFirst();
            }
            if (times.size() >= limit) {
                long waitMs =
                        Duration.between(now, times.getFirst().plus(MINUTE)).toMillis();
                return Optional.of(RATE_LIMITED.because("tool %s allows %d requests a minute; try again in %d s"
                        .formatted(tool.name(), limit, Math.ceilDiv(waitMs, 1000))));
            }
            times.addLast(now);
            return Optional.empty();
        }
    }
}
