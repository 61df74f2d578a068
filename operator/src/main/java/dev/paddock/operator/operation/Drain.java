package dev.paddock.operator.operation;

import dev.paddock.core.manifest.NetworkMode;
import dev.paddock.core.operation.HttpRequest;
import dev.paddock.core.operation.Operation;
import dev.paddock.core.operation.Operation.ArtifactList;
import dev.paddock.core.operation.Operation.ArtifactRead;
import dev.paddock.core.operation.Operation.ArtifactWrite;
import dev.paddock.core.operation.Operation.BrowserStep;
import dev.paddock.core.operation.Operation.ExecArgv;
import dev.paddock.operator.kube.Settings;
import dev.paddock.operator.kube.Threads;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.jboss.logging.Logger;

/**
 * Stops the operator without losing an operation. A runner keeps its result for the next operator, but the gateway
 * can't. So what goes through the gateway is finished first, and what has not begun is left for the next operator.
 */
@Singleton
final class Drain {
    private static final Logger LOG = Logger.getLogger(Drain.class);
    private static final int ALL = Integer.MAX_VALUE;

    /** Fair, so that nobody gets a permit once the stop waits for them all. */
    private final Semaphore permits = new Semaphore(ALL, true);

    private final Duration limit;

    Drain(Settings settings) {
        limit = Duration.ofSeconds(settings.drainSeconds());
    }

    /** One operation's hold on the operator. */
    final class Hold implements AutoCloseable {
        private boolean held;

        /** Call this before the dispatch is recorded. It doesn't return in an operator that is stopping. */
        void take(Operation operation) {
            if (!held && needsGateway(operation)) {
                permits.acquireUninterruptibly();
                held = true;
            }
        }

        @Override
        public void close() {
            permits.release(held ? 1 : 0);
        }
    }

    Hold hold() {
        return new Hold();
    }

    /** Comes first in a stop, while the API still answers. */
    void await(@Observes ShutdownDelayInitiatedEvent event) throws InterruptedException {
        // A plain acquire never gives up its place, so the door stays shut past the limit.
        if (!Threads.start("drain", () -> permits.acquire(ALL)).join(limit)) {
            LOG.warnf(
                    "stopping with %d operations in the gateway, whose outcome is unknown",
                    ALL - permits.availablePermits());
        }
    }

    private static boolean needsGateway(Operation operation) {
        return switch (operation) {
            case HttpRequest _, BrowserStep _ -> true;
            case ExecArgv command -> command.network() != NetworkMode.OFF;
            case ArtifactRead _, ArtifactWrite _, ArtifactList _ -> false;
        };
    }
}
