package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The values of a {@code sandboxModes} list. */
public enum Mode {
    READ_ONLY,
    ARTIFACT_WRITE,
    WORKSPACE_WRITE,
    DANGER_FULL_ACCESS,
    NETWORK_OFF,
    NETWORK_PROXY_ONLY;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
