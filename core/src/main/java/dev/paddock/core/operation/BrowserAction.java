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
    TYPE,
    SELECT,
    SUBMIT,
    CLOSE;

    /** Whether it does more than look, and so needs approval by default. */
    public boolean acts() {
        return this != NAVIGATE && this != READ && this != SCREENSHOT;
    }

    List<String> required() {
        return switch (this) {
            case NAVIGATE -> List.of("url");
            case READ, SCREENSHOT, CLOSE -> List.of();
            case CLICK, SUBMIT -> List.of("selector");
            case TYPE, SELECT -> List.of("selector", "text");
        };
    }

    public boolean needsElement() {
        return required().contains("selector");
    }

    boolean takes(String argument) {
        return required().contains(argument) || (argument.equals("selector") && (this == READ || this == SCREENSHOT));
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
