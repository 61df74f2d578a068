package dev.paddock.core.operation;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;

/** What a {@code browser_step} does. */
public enum BrowserAction {
    NAVIGATE,
    READ,
    SCREENSHOT,
    CLICK,
    FILL;

    /** Whether it can make a page submit something, and so needs approval by default. */
    public boolean acts() {
        return this != NAVIGATE && this != READ && this != SCREENSHOT;
    }

    List<String> required() {
        return switch (this) {
            case NAVIGATE -> List.of("url");
            case READ, SCREENSHOT -> List.of();
            case CLICK -> List.of("selector");
            case FILL -> List.of("selector", "text");
        };
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
