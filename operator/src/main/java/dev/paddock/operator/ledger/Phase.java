package dev.paddock.operator.ledger;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.paddock.core.Names;

/** Where a run stands. */
public enum Phase {
    PENDING("Pending"),
    RUNNING("Running"),
    AWAITING_APPROVAL("AwaitingApproval"),
    SUCCEEDED("Succeeded"),
    FAILED("Failed"),
    REJECTED("Rejected"),
    CANCELLED("Cancelled");

    private final String text;

    Phase(String text) {
        this.text = text;
    }

    public static Phase parse(String text) {
        return Names.parse(Phase.class, text);
    }

    public boolean isFinal() {
        return compareTo(SUCCEEDED) >= 0;
    }

    @JsonValue
    @Override
    public String toString() {
        return text;
    }
}
