package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.TOO_LARGE;
import static dev.paddock.core.Reason.UPSTREAM_ERROR;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.RefusedException;
import dev.paddock.core.operation.Envelope;
import dev.paddock.core.operation.HttpRequest;
import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Blob;
import dev.paddock.operator.egress.Caller;
import dev.paddock.operator.egress.Cancellation;
import dev.paddock.operator.egress.RateLimits;
import dev.paddock.operator.egress.Receiver;
import dev.paddock.operator.egress.Requests;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.OrgView;
import jakarta.inject.Singleton;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.function.BiConsumer;

/** Performs an {@code http_request}. That happens here and not in the pod, so that no credential goes there. */
@Singleton
final class InGateway {
    private static final int MAX_REQUEST_BYTES = 4 << 20;

    private final Requests requests;
    private final RateLimits rateLimits;
    private final ArtifactStore store;
    private final Catalog catalog;

    InGateway(Requests requests, RateLimits rateLimits, ArtifactStore store, Catalog catalog) {
        this.requests = requests;
        this.rateLimits = rateLimits;
        this.store = store;
        this.catalog = catalog;
    }

    static Caller caller(OrgView org) {
        return new Caller(org.namespace(), org.policy());
    }

    /** The host that a request is for, or an empty string if it names a tool that the Org lacks. */
    static String host(OrgView org, HttpRequest request) {
        return org.policy()
                .tool(request.profile())
                .map(tool -> tool.url().endpoint().host().toString())
                .orElse(request.host());
    }

    /** The envelope with what a {@code requestRef} holds in its place. */
    Envelope inlined(OrgView org, Envelope envelope) {
        return envelope.op().equals("http_request")
                ? new Envelope(
                        envelope.id(),
                        envelope.op(),
                        HttpRequest.inlined(envelope.args(), hash -> bytes(org, hash)),
                        envelope.correlationId(),
                        envelope.policyDecisionRef())
                : envelope;
    }

    /** Counts a request that is about to be sent against its tool's rate, or refuses it. */
    void count(Call call) {
        if (call.operation() instanceof HttpRequest request) {
            Caller caller = current(call);
            caller.policy()
                    .tool(request.profile())
                    .flatMap(tool -> rateLimits.take(caller, tool))
                    .ifPresent(refusal -> {
                        throw refusal.exception();
                    });
        }
    }

    /** Gives the result, which has an {@code httpStatus} only if the whole answer reached the receiver. */
    ObjectNode send(Call call, HttpRequest request, Cancellation cancellation, Receiver receiver) {
        return timed(call, request, (caller, result) -> {
            var answer = new Measured(receiver);
            requests.send(caller, request, call.run().seat().manifest().maxOutputBytes(), cancellation, answer);
            answer.describe(result);
        });
    }

    /** Gives the result of an exchange, which puts in the {@code httpStatus} or throws its refusal. */
    ObjectNode timed(Call call, HttpRequest request, BiConsumer<Caller, ObjectNode> exchange) {
        String host = host(call.org(), request);
        ObjectNode result = Json.object()
                .put("id", call.envelope().id())
                .put("op", request.name())
                .put("status", "")
                .put("host", host);
        long began = System.nanoTime();
        try {
            exchange.accept(current(call), result);
            int status = result.path("httpStatus").asInt();
            if (status >= 400) {
                Results.fail(result, UPSTREAM_ERROR.because("%s answered HTTP %d".formatted(host, status)));
            } else {
                Results.succeed(result);
            }
        } catch (RefusedException e) {
            Results.fail(result, e.refusal());
        }
        result.put("durationMs", Duration.ofNanos(System.nanoTime() - began).toMillis())
                .putArray("artifacts");
        return result;
    }

    /** The Org as it is now, which after a wait for approval may not be as it was. */
    private Caller current(Call call) {
        return caller(catalog.orgOf(call.org().namespace()));
    }

    private byte[] bytes(OrgView org, Digest hash) {
        Blob blob = InPod.blob(store, org, hash);
        if (blob.size() > MAX_REQUEST_BYTES) {
            throw TOO_LARGE
                    .because("the artifact that requestRef names has more than 4 MiB")
                    .exception();
        }
        var bytes = new ByteArrayOutputStream();
        try {
            store.copy(org.name(), blob, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
