package dev.paddock.operator.api;

import static java.util.Objects.requireNonNull;

import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;

/** Sends every long answer no faster than its client reads, so that slow readers can't fill the operator's memory. */
@Singleton
public final class Pacing {
    private static final String LOOP = "paddock.loop";
    private static final int BLOCK = 64 << 10;

    /** What answers that are whole in memory may hold together, before those who don't read theirs are dropped. */
    private static final long MAX_HELD = 32 << 20;

    private static final Duration STALLED = Duration.ofSeconds(1);

    private record Held(int bytes, long since) {}

    private final SequencedMap<RoutingContext, Held> held = new LinkedHashMap<>();

    void noteEventLoop(@Observes Filters filters) {
        filters.register(http -> http.put(LOOP, Vertx.currentContext()).next(), 0);
    }

    @ServerResponseFilter
    public void pace(RoutingContext http, ContainerResponseContext response) {
        if (response.getEntity() instanceof StreamingOutput stream) {
            response.setEntity((StreamingOutput) out -> stream.write(new Paced(out, http)));
        } else if (response.getEntity() instanceof byte[] bytes && bytes.length > BLOCK) {
            response.getHeaders().putSingle("Content-Length", bytes.length);
            response.setEntity((StreamingOutput) out -> {
                hold(http, bytes.length);
                try {
                    new Paced(out, http).write(bytes);
                } finally {
                    release(http);
                }
            });
        }
    }

    private synchronized void hold(RoutingContext http, int bytes) {
        long now = System.nanoTime();
        held.put(http, new Held(bytes, now));
        long total = held.values().stream().mapToLong(Held::bytes).sum();
        while (total > MAX_HELD && now - held.firstEntry().getValue().since() > STALLED.toNanos()) {
            var oldest = held.pollFirstEntry();
            total -= oldest.getValue().bytes();
            oldest.getKey().response().reset();
        }
    }

    private synchronized void release(RoutingContext http) {
        held.remove(http);
    }

    /**
     * Quarkus waits when the connection is full, but a write counts only once the event loop has taken it, and a busy
     * loop's queue has no limit. So each block waits for the loop to have taken the one before.
     */
    private static final class Paced extends FilterOutputStream {
        private final Context loop;
        private CompletableFuture<Boolean> taken = CompletableFuture.completedFuture(true);
        private int unseen;

        Paced(OutputStream out, RoutingContext http) {
            super(out);
            loop = requireNonNull(http.get(LOOP));
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            for (int done = 0; done < length; done += BLOCK) {
                int size = Math.min(BLOCK, length - done);
                out.write(bytes, offset + done, size);
                unseen += size;
                if (unseen >= BLOCK) {
                    var next = new CompletableFuture<Boolean>();
                    loop.runOnContext(_ -> next.complete(true));
                    taken.join();
                    taken = next;
                    unseen = 0;
                }
            }
        }
    }
}
