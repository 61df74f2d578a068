package dev.paddock.operator.api;

import dev.paddock.operator.telemetry.TraceContext;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** A request that has been let into an Org. */
public record Visit(RoutingContext http, Caller caller, String org, String namespace) {

    /** Demands one more verb on one of Paddock's resources in the Org's namespace. */
    public void demand(String verb, String resource, String name) {
        caller.demand(Right.of(verb, resource, namespace, name));
    }

    /** Where the request's headers place it in the caller's trace. */
    TraceContext trace() {
        return TraceContext.ofHeaders(http.request()::getHeader);
    }

    /** Waits for any of the futures. False if the time was up or the client left first. */
    public boolean await(Duration limit, CompletableFuture<?>... futures) {
        CompletableFuture<Boolean> ended = Access.ended(http);
        try {
            CompletableFuture.anyOf(
                            Stream.concat(Stream.of(ended), Stream.of(futures)).toArray(CompletableFuture[]::new))
                    .get(Math.max(limit.toMillis(), 0), TimeUnit.MILLISECONDS);
            return !ended.isDone();
        } catch (TimeoutException _) {
            return false;
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }
}
