package dev.paddock.operator.gateway;

import static dev.paddock.core.Reason.UPSTREAM_ERROR;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.Text;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A Chromium that the shell has started. It lasts until it is ended, crashes, or the connection breaks. */
public final class RelayedBrowser {
    private static final Set<Reason> LIMITS =
            Set.of(Reason.OUT_OF_MEMORY, Reason.PROCESS_LIMIT_EXCEEDED, Reason.WORKSPACE_FULL);
    private static final long PATIENCE_SECONDS = 10;

    final Consumer<Relayed> connections;

    private final Relayed pipe;
    private final CompletableFuture<Refusal> ended = new CompletableFuture<>();

    RelayedBrowser(Relayed pipe, Consumer<Relayed> connections) {
        this.pipe = pipe;
        this.connections = connections;
    }

    /** Its DevTools pipe. */
    public Relayed pipe() {
        return pipe;
    }

    /** Why it has ended, which the shell says a moment after the pipe has closed. */
    public Refusal cause() {
        return ended.completeOnTimeout(UPSTREAM_ERROR.because("it closed its pipe"), PATIENCE_SECONDS, TimeUnit.SECONDS)
                .join();
    }

    /** Returns once the shell has removed it. */
    public void end() {
        try {
            pipe.abort();
            var _ = cause();
        } catch (IOException _) {
            // Every browser ends with the connection.
        }
    }

    /** Takes the shell's {@code browserEnded}. */
    void ended(JsonNode message) {
        Reason reason = Reason.parse(message.path("reason").asText())
                .filter(LIMITS::contains)
                .orElse(UPSTREAM_ERROR);
        ended(reason.because(
                Text.printable(Text.shortened(message.path("message").asText("chromium exited"), 1024))));
    }

    void ended(Refusal cause) {
        ended.complete(cause);
        pipe.reset();
    }
}
