package dev.paddock.core.manifest;

import dev.paddock.core.Digest;
import java.util.Set;

/** The hashes that must not run. */
public record Revoked(Set<Digest> manifestHashes, Set<Digest> runnerHashes) {
    public static final Revoked NOTHING = new Revoked(Set.of(), Set.of());
}
