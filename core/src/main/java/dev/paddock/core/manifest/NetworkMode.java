package dev.paddock.core.manifest;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.node.BooleanNode;
import dev.paddock.core.Fields;
import dev.paddock.core.Names;
import java.util.Locale;
import java.util.Optional;

/** How far a child may reach through the gateway. Each mode includes those before it. */
public enum NetworkMode {
    OFF,
    PROXY_ONLY,
    ALLOWLIST,
    FULL;

    public static NetworkMode parse(String text) {
        return Names.parse(NetworkMode.class, text);
    }

    /** Reads a field that may be false, which is what YAML makes of an unquoted {@code off}. */
    public static Optional<NetworkMode> read(Fields fields, String name) {
        return fields.node(name).filter(BooleanNode.FALSE::equals).isPresent()
                ? Optional.of(OFF)
                : fields.optionalParsed(name, NetworkMode::parse);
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
