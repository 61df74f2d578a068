package dev.paddock.operator.pool;

import dev.paddock.core.Refusal;
import dev.paddock.operator.kube.Signal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A run's place in the line for a pod. */
public final class Ticket {
    /** How the wait ended. */
    public sealed interface Answer {
        record Granted(Lease lease) implements Answer {}

        /** The pod that the run would have had was rejected at registration. */
        record Rejected(Refusal refusal) implements Answer {}

        /** The gate has closed, so the run must look at it again. */
        record Withdrawn() implements Answer {}
    }

    private final Pool pool;
    private final Signal signal;
    private volatile @Nullable Answer answer;
    private boolean taken;

    Ticket(Pool pool, Signal signal) {
        this.pool = pool;
        this.signal = signal;
    }

    /** The answer, if it has come. A lease is then the caller's to release. */
    public Optional<Answer> take() {
        Optional<Answer> given = Optional.ofNullable(answer);
        taken = given.isPresent();
        return given;
    }

    /** Why no pod has come, if more is known than that one is starting. */
    public Optional<Refusal> obstacle() {
        return pool.figures().obstacle();
    }

    /** Leaves the line, and releases a lease that was never taken. */
    public void giveUp() {
        if (!taken) {
            pool.leave(this);
            if (answer instanceof Answer.Granted(Lease lease)) {
                lease.runner().release();
            }
        }
    }

    void answer(Answer given) {
        answer = given;
        wake();
    }

    void wake() {
        signal.raise();
    }
}
