package dev.paddock.operator.kube;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Merges bursts: for each key, the action follows the first request after a delay, once for all that came meanwhile. */
public final class Debouncer<K> {
    private final Set<K> due = ConcurrentHashMap.newKeySet();
    private final Duration delay;
    private final Consumer<K> action;

    public Debouncer(Duration delay, Consumer<K> action) {
        this.delay = delay;
        this.action = action;
    }

    public void request(K key) {
        if (due.add(key)) {
            Threads.after(delay, "debounce", () -> {
                if (due.remove(key)) {
                    action.accept(key);
                }
            });
        }
    }

    /** Acts at once, in place of any action that is due. */
    public void now(K key) {
        due.remove(key);
        action.accept(key);
    }
}
