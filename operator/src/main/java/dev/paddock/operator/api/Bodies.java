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
import com.fasterxml.jackson.databind.JsonNode;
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

    private final class Share {
        private final AtomicInteger holders = new AtomicInteger();
        private final AtomicInteger weight = new AtomicInteger();
        private final Semaphore own;

        Share(String org) {
            own = byOrg.computeIfAbsent(org, _ -> new Semaphore(32 << 20));
        }

        void reserve(int wanted) {
            if (acquire(own, wanted)) {
                if (acquire(all, wanted)) {
                    weight.set(wanted);
                    return;
                }
                own.release(wanted);
            }
            throw RATE_LIMITED
                    .because("too many large requests are in progress; try again, or upload the content as an artifact")
                    .exception();
        }

        void shrinkTo(int needed) {
            int spare = Math.max(weight.getAndAccumulate(needed, Math::min) - needed, 0);
            all.release(spare);
            own.release(spare);
        }

        void holdUntil(CompletableFuture<?> done) {
            holders.incrementAndGet();
            var _ = done.whenComplete((_, _) -> {
                if (holders.decrementAndGet() == 0) {
                    shrinkTo(0);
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
        var share = new Share(visit.org());
        try {
            byte[] bytes = in.readNBytes(SMALL + 1);
            if (bytes.length > SMALL) {
                int length = declared < 0 ? MAX_BYTES : (int) declared;
                // Until it is parsed, it may have a token for every three bytes.
                share.reserve(weight(length, Math.min(length / 3, MAX_TOKENS)));
                byte[] rest = in.readNBytes(MAX_BYTES - SMALL);
                bytes = ByteBuffer.allocate(bytes.length + rest.length)
                        .put(bytes)
                        .put(rest)
                        .array();
            }
            if (bytes.length > MAX_BYTES) {
                throw tooLarge();
            }
            ObjectNode json = parse(bytes);
            share.shrinkTo(weight(bytes.length, tokens(json)));
            return new Body(json, share);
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

    /** About the bytes that a tree takes. */
    private static int weight(int length, int tokens) {
        return 2 * length + 80 * tokens;
    }

    private static int tokens(JsonNode tree) {
        return 2 + tree.valueStream().mapToInt(Bodies::tokens).sum();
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
