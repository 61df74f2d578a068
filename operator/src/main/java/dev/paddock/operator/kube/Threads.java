package dev.paddock.operator.kube;

import java.time.Duration;
import org.jboss.logging.Logger;

/** Starts background work on virtual threads. A failure is logged, never lost. */
public final class Threads {
    private static final Logger LOG = Logger.getLogger(Threads.class);

    /** Blocking work. */
    public interface Task {
        void run() throws Exception;
    }

    private Threads() {}

    public static Thread start(String name, Task task) {
        return Thread.ofVirtual().name(name).start(() -> {
            try {
                task.run();
            } catch (InterruptedException _) {
                LOG.debugf("%s was called off", name);
            } catch (Exception e) {
                LOG.errorf(e, "%s failed", name);
            }
        });
    }

    /** Interrupting the returned thread calls the task off, and never disturbs one that has begun. */
    public static Thread after(Duration delay, String name, Task task) {
        return start(name, () -> {
            Thread.sleep(delay);
            start(name, task);
        });
    }
}
