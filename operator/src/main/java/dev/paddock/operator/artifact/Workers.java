package dev.paddock.operator.artifact;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A few platform threads for slow I/O. A sync would block the carrier of a virtual one. */
final class Workers {
    interface Job<T> {
        void run(T item) throws IOException;
    }

    private final ExecutorService threads;

    Workers(String name) {
        threads = Executors.newFixedThreadPool(
                8, Thread.ofPlatform().name(name).daemon().factory());
    }

    /** Returns when all are done. */
    <T> void forEach(Collection<T> items, Job<T> job) throws IOException {
        List<Callable<T>> tasks = items.stream()
                .<Callable<T>>map(item -> () -> {
                    job.run(item);
                    return item;
                })
                .toList();
        try {
            for (Future<T> done : threads.invokeAll(tasks)) {
                done.get();
            }
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        }
    }
}
