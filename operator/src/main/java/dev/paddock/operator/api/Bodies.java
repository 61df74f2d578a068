package dev.paddock.operator.api;

import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.RATE_LIMITED;
import static dev.paddock.core.Reason.TOO_LARGE;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.RefusedException;
import dev.paddock.core.Text;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Reads requests' JSON, and keeps the memory that all of them hold within a budget, of which no Org gets the whole. */
@Singleton
public final class Bodies {
    private static final int MAX_BYTES = 4 << 20;
    private static final int MAX_TOKENS = 100_000;

    /** A body this small needs no share of the budget. */
    private static final int SMALL = 4 << 10;

    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final JsonFactory FACTORY = Json.MAPPER
            .getFactory()
            .rebuild()
            .streamReadConstraints(Json.MAPPER
                    .getFactory()
                    .streamReadConstraints()
                    .rebuild()
                    .maxTokenCount(MAX_TOKENS)
                    .build())
            .build();
    private static final ObjectMapper READER =
            new ObjectMapper(FACTORY).enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /** A JSON object. Its share of the budget is given back when the request has ended, and whatever it was kept for. */
    public static final class Body {
        private final ObjectNode json;
        private final Share share;

        private Body(ObjectNode json, Share share) {
            this.json = json;
            this.share = share;
        }

        public ObjectNode json() {
            return json;
        }

        /** For an operation, which stays in its queue when the client leaves. */
        void keepUntil(CompletableFuture<?> done) {
            share.holdUntil(done);
        }
    }

    private static final class Share {
        private final AtomicInteger holders = new AtomicInteger();
        private final AtomicReference<Runnable> release = new AtomicReference<>(() -> {});

        void holdUntil(CompletableFuture<?> done) {
            holders.incrementAndGet();
            var _ = done.whenComplete((_, _) -> {
                if (holders.decrementAndGet() == 0) {
                    release.getAndSet(() -> {}).run();
                }
            });
        }
    }

    private final Semaphore all = new Semaphore(48 << 20);
    private final ConcurrentMap<String, Semaphore> byOrg = new ConcurrentHashMap<>();

    public Body read(Visit visit, InputStream in) throws IOException {
        long declared = declaredLength(visit);
        if (declared > MAX_BYTES) {
            throw tooLarge();
        }
        var share = new Share();
        try {
            byte[] bytes = in.readNBytes(SMALL + 1);
            if (bytes.length > SMALL) {
                share.release.set(reserve(visit.org(), declared < 0 ? MAX_BYTES : (int) declared));
                byte[] rest = in.readNBytes(MAX_BYTES - SMALL);
                bytes = ByteBuffer.allocate(bytes.length + rest.length)
                        .put(bytes)
                        .put(rest)
                        .array();
            }
            if (bytes.length > MAX_BYTES) {
                throw tooLarge();
            }
            return new Body(parse(bytes), share);
        } finally {
            share.holdUntil(Access.ended(visit.http()));
        }
    }

    /** The Content-Length, or -1. */
    static long declaredLength(Visit visit) {
        return Long.parseLong(requireNonNullElse(visit.http().request().getHeader("Content-Length"), "-1")
                .strip());
    }

    static ObjectNode parse(byte[] bytes) {
        try {
            if (READER.readTree(bytes) instanceof ObjectNode object) {
                return object;
            }
            throw INVALID_REQUEST.because("the body must be a JSON object").exception();
        } catch (StreamConstraintsException e) {
            throw INVALID_REQUEST
                    .because("the body may be 64 levels deep and have %d names and values: %s"
                            .formatted(MAX_TOKENS, e.getOriginalMessage().replaceFirst(", from `.*`", "")))
                    .exception();
        } catch (JsonProcessingException e) {
            JsonLocation at = requireNonNullElse(e.getLocation(), JsonLocation.NA);
            throw INVALID_REQUEST
                    .because("the body is not valid JSON at line %d, column %d: %s"
                            .formatted(
                                    at.getLineNr(),
                                    at.getColumnNr(),
                                    Text.printable(Text.shortened(
                                            e.getOriginalMessage()
                                                    .replaceFirst(
                                                            "(?s) \\((start marker|for \\w+ starting|bound as).*", ""),
                                            300))))
                    .exception();
        } catch (IOException e) {
            throw INVALID_REQUEST
                    .because("the body is not valid JSON: " + e.getMessage())
                    .exception();
        }
    }

    private Runnable reserve(String org, int length) {
        // A tree takes up to 25 times its text, until the limit on tokens stops it.
        int weight = Math.min(25 * length, length + 80 * MAX_TOKENS);
        Semaphore own = byOrg.computeIfAbsent(org, _ -> new Semaphore(24 << 20));
        if (acquire(own, weight)) {
            if (acquire(all, weight)) {
                return () -> {
                    all.release(weight);
                    own.release(weight);
                };
            }
            own.release(weight);
        }
        throw RATE_LIMITED
                .because("too many large requests are in progress; try again, or upload the content as an artifact")
                .exception();
    }

    private static boolean acquire(Semaphore budget, int weight) {
        try {
            // The untimed form goes past larger requests that wait.
            return budget.tryAcquire(weight) || budget.tryAcquire(weight, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static RefusedException tooLarge() {
        return TOO_LARGE
                .because("a request may have at most 4 MiB; upload larger content as an artifact, and name its hash")
                .exception();
    }
}
