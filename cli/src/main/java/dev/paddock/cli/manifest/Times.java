package dev.paddock.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.manifest.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides the times of a manifest that is about to be signed. */
final class Times {
    private static final Duration DEFAULT_LIFE = Duration.ofDays(30);
    private static final int SHORTEST_SIGNATURE = 88;

    private Times() {}

    /** The times that have a space for the T, as YAML allows and the API server doesn't, with the T. */
    static Map<String, String> respelled(JsonNode manifest) {
        return Stream.of("createdAt", "expiresAt")
                .filter(field -> manifest.path(field).asText().matches("[0-9-]{10} [0-9]\\S+"))
                .collect(Collectors.toMap(
                        field -> field, field -> manifest.path(field).asText().replace(' ', 'T')));
    }

    /** The fields to set. Without a life, only those that the manifest leaves out or empty. */
    static Map<String, String> toSet(JsonNode manifest, Optional<Duration> life, Instant now) {
        var fields = new LinkedHashMap<String, String>();
        Optional<Instant> given = createdAt(manifest);
        Instant createdAt = life.isPresent() ? renewal(given, now) : given.orElse(now.truncatedTo(ChronoUnit.SECONDS));
        if (life.isPresent() || manifest.path("createdAt").asText().isEmpty()) {
            fields.put("createdAt", createdAt.toString());
        }
        if (life.isPresent() || manifest.path("expiresAt").asText().isEmpty()) {
            fields.put("expiresAt", createdAt.plus(life.orElse(DEFAULT_LIFE)).toString());
        }
        return fields;
    }

    /**
     * A later {@code createdAt} for a manifest that has changed since it was signed. With the same one, the earlier
     * terms and their signature could be applied again.
     */
    static Optional<Instant> superseding(Manifest manifest, String signature) {
        boolean signedBefore = signature.length() >= SHORTEST_SIGNATURE;
        boolean unchanged = signature.contains(
                Base64.getEncoder().encodeToString(manifest.hash().bytes()));
        return Optional.of(manifest.createdAt().plusMillis(1)).filter(_ -> signedBefore && !unchanged);
    }

    /**
     * The operator refuses a manifest created before one that it has accepted. So a renewal is never earlier than what
     * it renews, and within one second it takes milliseconds to be later.
     */
    private static Instant renewal(Optional<Instant> previous, Instant now) {
        Instant floor = previous.orElse(Instant.MIN);
        Instant second = now.truncatedTo(ChronoUnit.SECONDS);
        Instant millisecond = now.truncatedTo(ChronoUnit.MILLIS);
        return second.isAfter(floor) ? second : millisecond.isAfter(floor) ? millisecond : floor;
    }

    private static Optional<Instant> createdAt(JsonNode manifest) {
        try {
            return Optional.of(Manifest.instant(manifest.path("createdAt").asText()));
        } catch (IllegalArgumentException _) {
            // A placeholder is replaced when there is a life, and else refused with the rest of the manifest.
            return Optional.empty();
        }
    }
}
