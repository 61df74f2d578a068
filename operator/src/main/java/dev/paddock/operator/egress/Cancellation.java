package dev.paddock.operator.egress;

import dev.paddock.core.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Ends blocking network calls from another thread, and remembers why. */
public final class Cancellation {
    /** Undoes what returned it. */
    public interface Scope extends AutoCloseable {
        @Override
        void close();
    }

    private final CompletableFuture<Refusal> why = new CompletableFuture<>();
    private final Set<Runnable> actions = ConcurrentHashMap.newKeySet();

    /** The first reason stands. */
    public void cancel(Refusal refusal) {
        why.complete(refusal);
        for (Runnable action : List.copyOf(actions)) {
            if (actions.remove(action)) {
                action.run();
            }
        }
    }

    public Optional<Refusal> refusal() {
        return why.isDone() ? Optional.of(why.join()) : Optional.empty();
    }

    /** Runs the action on cancellation, or now if that has happened. */
    public Scope onCancel(Runnable action) {
        actions.add(action);
        refusal().ifPresent(this::cancel);
        return () -> actions.remove(action);
    }

    /** Cancels this along with {@code outer}. */
    public Scope within(Cancellation outer) {
        return outer.onCancel(() -> cancel(outer.why.join()));
    }

    Scope after(Duration timeout, Refusal refusal) {
        var due = new CompletableFuture<Boolean>().completeOnTimeout(true, timeout.toMillis(), TimeUnit.MILLISECONDS);
        var _ = due.thenAccept(expired -> {
            if (expired) {
                Thread.startVirtualThread(() -> cancel(refusal));
            }
        });
        return () -> due.complete(false);
    }
}
