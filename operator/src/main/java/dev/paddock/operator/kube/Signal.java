package dev.paddock.operator.kube;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Lets threads wait for something to change without polling and without missing a change. */
public final class Signal {
    private long changes;

    /** Read this before looking at the state, and pass it to {@link #await}. */
    public synchronized long seen() {
        return changes;
    }

    public synchronized void raise() {
        changes++;
        notifyAll();
    }

    /** Returns once there has been a change since {@code seen}, or the time is up. */
    public synchronized void await(long seen, Duration atMost) {
        long end = System.nanoTime() + Math.min(TimeUnit.NANOSECONDS.convert(atMost), TimeUnit.HOURS.toNanos(1));
        try {
            for (long left = end - System.nanoTime(); changes == seen && left > 0; left = end - System.nanoTime()) {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
