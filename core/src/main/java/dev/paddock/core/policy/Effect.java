package dev.paddock.core.policy;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.paddock.core.Names;

/** What a rule does when it matches. Each beats those after it. */
public enum Effect {
    DENY("Deny"),
    REQUIRE_APPROVAL("RequireApproval"),
    ALLOW("Allow");

    private final String text;

    Effect(String text) {
        this.text = text;
    }

    public static Effect parse(String text) {
        return Names.parse(Effect.class, text);
    }

    @JsonValue
    @Override
    public String toString() {
        return text;
    }
}
