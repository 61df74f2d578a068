package dev.paddock.operator.gateway;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;

/** The port that a runner's NetworkPolicy must keep it from. It remembers who reached it. */
final class Canary {
    private final Cache<InetAddress, Long> sightings = Caffeine.newBuilder()
            .maximumSize(100_000)
            .expireAfterWrite(Duration.ofMinutes(1))
            .build();

    void saw(Socket visitor) {
        sightings.put(visitor.getInetAddress(), System.nanoTime());
    }

    boolean sawSince(InetAddress address, long nanoTime) {
        Long seen = sightings.getIfPresent(address);
        return seen != null && seen - nanoTime >= 0;
    }
}
