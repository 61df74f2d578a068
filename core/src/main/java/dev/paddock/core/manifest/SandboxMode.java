package dev.paddock.core.manifest;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.paddock.core.Names;
import java.util.Locale;

/** The six modes: four for files and two for the network, the strictest of each kind first. */
public enum SandboxMode {
    READ_ONLY,
    ARTIFACT_WRITE,
    WORKSPACE_WRITE,
    DANGER_FULL_ACCESS,
    NETWORK_OFF,
    NETWORK_PROXY_ONLY;

    public static SandboxMode parse(String text) {
        return Names.parse(SandboxMode.class, text);
    }

    boolean governsNetwork() {
        return this == NETWORK_OFF || this == NETWORK_PROXY_ONLY;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
