package dev.paddock.operator.browser;

import java.time.Duration;

/** A moment on the monotonic clock. */
record Deadline(long nanos) {
    static Deadline in(long millis) {
        return new Deadline(System.nanoTime() + Duration.ofMillis(millis).toNanos());
    }

    /** This, or that many milliseconds from now if that is sooner. */
    Deadline atMost(long millis) {
        Deadline other = in(millis);
        return other.nanos - nanos < 0 ? other : this;
    }

    Duration left() {
        return Duration.ofNanos(nanos - System.nanoTime());
    }

    boolean passed() {
        return !left().isPositive();
    }
}
