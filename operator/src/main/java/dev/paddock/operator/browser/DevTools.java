package dev.paddock.operator.browser;

import static dev.paddock.core.Reason.UPSTREAM_ERROR;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.operator.kube.Signal;
import dev.paddock.operator.kube.Threads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Chromium's protocol: JSON messages, each ended by a zero byte. Sending never blocks, and every wait has an end. */
final class DevTools {
    /** A screenshot of noise fits. What doesn't is an event, such as one with a long data: URL, and is dropped. */
    private static final int MAX_MESSAGE_BYTES = 6 << 20;

    private static final int MAX_UNSENT = 1024;

    private final Pipe pipe;
    private final Signal changed = new Signal();
    private final AtomicInteger lastId = new AtomicInteger();
    private final Map<Integer, CompletableFuture<JsonNode>> awaited = new ConcurrentHashMap<>();
    private final BlockingQueue<byte[]> unsent = new LinkedBlockingQueue<>(MAX_UNSENT);
    private final CompletableFuture<Refusal> ended = new CompletableFuture<>();

    DevTools(Pipe pipe) {
        this.pipe = pipe;
    }

    /** The listener gets each event in order, and must not wait. */
    void start(Consumer<JsonNode> listener) {
        Threads.start("devtools-read", () -> {
            try {
                read(listener);
            } catch (JsonProcessingException _) {
                fail(UPSTREAM_ERROR.because("it sent something other than JSON"));
            } catch (IOException _) {
                // The cause says more.
            } finally {
                fail(ended().orElseGet(pipe.cause()));
            }
        });
        Thread writer = Threads.start("devtools-write", () -> {
            try {
                while (true) {
                    pipe.out().write(unsent.take());
                    pipe.out().flush();
                }
            } catch (IOException _) {
                // The reader reports it.
            }
        });
        // An interrupt in the middle of a write would close the socket that the pipe shares.
        var _ = ended.thenRun(() -> Threads.start("devtools-stop", () -> {
            unsent.clear();
            pipe.end().run();
            writer.interrupt();
        }));
    }

    /** Sends a command whose answer doesn't matter. Without a session it is for the browser itself. */
    void tell(@Nullable String session, String method, ObjectNode params) {
        send(lastId.incrementAndGet(), session, method, params);
    }

    /** Gives the whole answer, with its {@code result} or {@code error}, unless the caller gives up first. */
    Optional<JsonNode> ask(
            @Nullable String session, String method, ObjectNode params, BooleanSupplier giveUp, Deadline deadline) {
        int id = lastId.incrementAndGet();
        var answer = new CompletableFuture<JsonNode>();
        awaited.put(id, answer);
        try {
            send(id, session, method, params);
            await(() -> answer.isDone() || giveUp.getAsBoolean(), deadline);
            return answer.isDone() ? Optional.of(answer.join()) : Optional.empty();
        } finally {
            awaited.remove(id);
        }
    }

    /** Whether the condition came true in time. It is tested after each message. Refuses once the browser has ended. */
    boolean await(BooleanSupplier condition, Deadline deadline) {
        while (true) {
            long seen = changed.seen();
            if (ended.isDone()) {
                throw ended.join().exception();
            }
            if (condition.getAsBoolean()) {
                return true;
            }
            if (deadline.passed()) {
                return false;
            }
            changed.await(seen, deadline.left());
        }
    }

    Optional<Refusal> ended() {
        return ended.isDone() ? Optional.of(ended.join()) : Optional.empty();
    }

    /** Ends every wait, and then the browser. The first cause stands. */
    void fail(Refusal cause) {
        ended.complete(cause);
        changed.raise();
    }

    private void send(int id, @Nullable String session, String method, ObjectNode params) {
        ObjectNode command = Json.object().put("id", id).put("method", method).set("params", params);
        byte[] text = Json.bytes(session == null ? command : command.put("sessionId", session));
        if (!unsent.offer(Arrays.copyOf(text, text.length + 1))) {
            fail(UPSTREAM_ERROR.because("it stopped taking commands"));
        }
    }

    private void read(Consumer<JsonNode> listener) throws IOException {
        byte[] buffer = new byte[32 << 10];
        var message = new ByteArrayOutputStream();
        for (int count; !ended.isDone() && (count = pipe.in().read(buffer)) >= 0; ) {
            for (int start = 0, end = 0; start < count; start = ++end) {
                while (end < count && buffer[end] != 0) {
                    end++;
                }
                if (message.size() <= MAX_MESSAGE_BYTES) {
                    message.write(buffer, start, end - start);
                }
                if (end < count) {
                    if (message.size() <= MAX_MESSAGE_BYTES) {
                        take(Json.MAPPER.readTree(message.toByteArray()), listener);
                    }
                    message = new ByteArrayOutputStream();
                }
            }
        }
    }

    private void take(JsonNode message, Consumer<JsonNode> listener) {
        if (message.has("method")) {
            listener.accept(message);
        } else {
            Optional.ofNullable(awaited.get(message.path("id").asInt())).ifPresent(answer -> answer.complete(message));
        }
        changed.raise();
    }
}
