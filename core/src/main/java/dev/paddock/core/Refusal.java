package dev.paddock.core;

/** A reason, and a message that names the thing, the cause and the way out. */
public record Refusal(Reason reason, String message) {
    public RefusedException exception() {
        return new RefusedException(this);
    }
}
