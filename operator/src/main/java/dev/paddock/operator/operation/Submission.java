package dev.paddock.operator.operation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.operation.Envelope;
import dev.paddock.operator.telemetry.TraceContext;
import java.util.concurrent.CompletableFuture;

/**
 * An operation on its way through a run.
 *
 * @param grant completes with a CapabilityGrant's name if the operation has to wait for one
 * @param result completes once the result is durable
 */
public record Submission(
        Envelope envelope, TraceContext caller, CompletableFuture<String> grant, CompletableFuture<JsonNode> result) {
    static Submission of(Envelope envelope) {
        return of(envelope, TraceContext.NONE);
    }

    static Submission of(Envelope envelope, TraceContext caller) {
        return new Submission(envelope, caller, new CompletableFuture<>(), new CompletableFuture<>());
    }
}
