package dev.paddock.core.manifest;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.paddock.core.Names;
import java.util.Locale;

/** How far a child may reach through the gateway. Each mode includes those before it. */
public enum NetworkMode {
    OFF,
    PROXY_ONLY,
    ALLOWLIST,
    FULL;

    public static NetworkMode parse(String text) {
        return Names.parse(NetworkMode.class, text);
    }

    public boolean exceeds(NetworkMode other) {
        return compareTo(other) > 0;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
