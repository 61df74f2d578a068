package dev.paddock.e2e.harness;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Many clients that act at the same time. */
public final class AtOnce {
    private AtOnce() {}

    /** Each gets its number, from 0. */
    public static <T> List<T> run(int clients, IntFunction<T> client) {
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Callable<T>> tasks = IntStream.range(0, clients)
                    .<Callable<T>>mapToObj(number -> () -> client.apply(number))
                    .toList();
            return Unchecked.call(() -> threads.invokeAll(tasks)).stream()
                    .map(done -> Unchecked.call(done::get))
                    .toList();
        }
    }
}
