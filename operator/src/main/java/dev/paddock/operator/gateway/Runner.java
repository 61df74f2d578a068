package dev.paddock.operator.gateway;

import static dev.paddock.core.Reason.RUNNER_LOST;
import static dev.paddock.core.Reason.TOO_LARGE;
import static dev.paddock.core.Reason.UPSTREAM_ERROR;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.manifest.Sandbox;
import dev.paddock.core.operation.WorkspacePath;
import dev.paddock.operator.keys.Generation;
import dev.paddock.operator.kube.Signal;
import dev.paddock.operator.kube.Threads;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A registered runner. Its methods block, outlast a broken connection, and refuse once the runner is lost. */
public final class Runner {
    private static final Duration RECONNECTING = Duration.ofSeconds(60);

    /** How long a runner that owes an answer may be silent. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final String pod;
    private final Generation keys;
    private final Digest secretHash;
    private final CompletableFuture<Refusal> lost = new CompletableFuture<>();
    private final Signal changed = new Signal();
    private volatile @Nullable Session session;
    private volatile @Nullable Refusal aborted;
    private volatile boolean claimed;

    Runner(String pod, Generation keys, Digest secretHash, boolean claimed) {
        this.pod = pod;
        this.keys = keys;
        this.secretHash = secretHash;
        this.claimed = claimed;
        if (claimed) {
            awaitReturn(null);
        }
    }

    public Generation keys() {
        return keys;
    }

    public Digest secretHash() {
        return secretHash;
    }

    /** Calls the listener once, when the runner is lost or released. */
    public void onLoss(Consumer<Refusal> listener) {
        var _ = lost.thenAccept(listener);
    }

    /** Gives the runner its run and inputs, and returns whether it asks for a renewed manifest. */
    public boolean stage(String runId, Sandbox sandbox, SequencedMap<WorkspacePath, Content> inputs) {
        Session current = connected();
        Link link = current.link;
        Thread watchdog = watch(RUNNER_LOST.because("pod " + pod + " did not answer"));
        try {
            link.send(() -> {
                link.write(Link.message("claim").put("runId", runId).putPOJO("sandboxModes", sandbox.names()));
                for (var input : inputs.entrySet()) {
                    link.write(Link.message("input")
                            .put("path", input.getKey().toString())
                            .put("size", input.getValue().size()));
                    link.write(input.getValue());
                }
                link.write(Link.message("start"));
            });
            ObjectNode ready = current.take().message("ready");
            Report.refusalIn(ready).ifPresent(refusal -> {
                throw refusal.exception();
            });
            claimed = true;
            return ready.path("refresh").asBoolean();
        } catch (IOException e) {
            throw RUNNER_LOST
                    .because("pod %s was lost before it was ready: %s".formatted(pod, e.getMessage()))
                    .exception();
        } finally {
            watchdog.interrupt();
        }
    }

    /** Returns the runner's {@code result} message. An operation that it has already accepted is not sent again. */
    public ObjectNode perform(Dispatch dispatch, Outputs outputs) {
        while (true) {
            Session current = connected();
            try {
                current.serveConnectionsWith(dispatch.connections());
                current.link.send(() -> send(current, dispatch));
                outputs.restart();
                return receive(current, dispatch.number(), outputs);
            } catch (ProtocolException e) {
                broke(e);
            } catch (IOException _) {
                current.close();
            } finally {
                current.endConnections();
            }
        }
    }

    /** Has the shell start a browser. That is never tried twice, since a browser ends with the connection. */
    public RelayedBrowser startBrowser(Dispatch dispatch, Outputs outputs) {
        Session current = connected();
        try {
            current.expectBrowser(dispatch.connections());
            current.link.send(() -> send(current, dispatch));
            outputs.restart();
            JsonNode result = receive(current, dispatch.number(), outputs).path("result");
            return current.startedBrowser()
                    .orElseThrow(() -> Reason.parse(result.path("reason").asText())
                            .orElse(UPSTREAM_ERROR)
                            .because(result.path("message").asText())
                            .exception());
        } catch (ProtocolException e) {
            broke(e);
        } catch (IOException _) {
            current.close();
        }
        throw UPSTREAM_ERROR
                .because("pod %s lost the connection while its browser started; navigate again".formatted(pod))
                .exception();
    }

    /** Gives the runner a renewal of its manifest. Should that not arrive, it asks again. */
    public void renew(Manifest manifest, Instant now) {
        tell(offer(manifest, now));
    }

    /** Ends the operation that is running, which is still delivered, and lets no other start. */
    public void abort(Refusal refusal) {
        aborted = refusal;
        watch(refusal);
        Threads.start("abort", () -> tell(abortMessage(refusal)));
    }

    /** Tells the runner to end every process and exit. */
    public void release() {
        Threads.start("shutdown", () -> {
            Refusal released = RUNNER_LOST.because("pod " + pod + " was released");
            watch(released);
            tell(Link.message("shutdown"));
            lose(released);
        });
    }

    public void lose(Refusal refusal) {
        lost.complete(refusal);
        Session current = session;
        if (current != null) {
            current.close();
        }
        changed.raise();
    }

    static ObjectNode offer(Manifest manifest, Instant now) {
        return Link.message("manifest")
                .put("manifest", manifest.canonical())
                .put(
                        "refreshInMs",
                        Math.max(0, Duration.between(now, manifest.refreshAt()).toMillis()));
    }

    /** Takes a connection in place of any earlier one. */
    synchronized void attach(Session next) {
        Session earlier = session;
        session = next;
        if (earlier != null) {
            earlier.close();
        }
        if (lost.isDone()) {
            next.close();
        }
        changed.raise();
    }

    /** Reads an attached connection until it ends. */
    void serve(Session current) throws InterruptedException {
        try {
            current.pump();
        } catch (ProtocolException e) {
            broke(e);
        } catch (IOException _) {
            if (claimed) {
                awaitReturn(current);
            } else {
                lose(RUNNER_LOST.because("pod " + pod + " closed its connection"));
            }
        } finally {
            current.close();
        }
    }

    private void send(Session current, Dispatch dispatch) throws IOException {
        Refusal refusal = aborted;
        if (current.accepted >= dispatch.number()) {
            current.link.write(Link.message("deliver"));
            if (refusal != null) {
                current.link.write(abortMessage(refusal));
            }
            return;
        }
        if (refusal != null) {
            throw refusal.exception();
        }
        byte[] envelope = Json.bytes(dispatch.envelope());
        byte[] capability = keys.capability(dispatch.runId(), dispatch.number(), envelope);
        byte[] payload = ByteBuffer.allocate(capability.length + envelope.length)
                .put(capability)
                .put(envelope)
                .array();
        if (payload.length > Frame.MAX_MESSAGE) {
            throw TOO_LARGE
                    .because("the operation takes more than 8 MiB as JSON; pass its content as an artifact")
                    .exception();
        }
        current.link.write(Frame.Type.OPERATION, dispatch.number(), payload);
        if (dispatch.content() != null) {
            try {
                current.link.write(dispatch.content());
            } catch (RefusedException e) {
                // The runner waits for the rest. It drops the operation with the connection, and comes back.
                current.close();
                throw e;
            }
        }
    }

    private static ObjectNode receive(Session current, int number, Outputs outputs) throws IOException {
        while (true) {
            ObjectNode message = current.take().message("output", "result");
            if (message.path("type").asText().equals("result")) {
                if (message.path("sequence").asLong() != number
                        || !message.path("result").isObject()) {
                    throw new ProtocolException("the result of another operation");
                }
                return message;
            }
            long left = message.path("size").asLong();
            OutputStream out = outputs.open(
                    message.path("kind").asText(), message.path("path").asText(""), left);
            while (left > 0) {
                Frame frame = current.take();
                left -= frame.payload().length;
                if (frame.type() != Frame.Type.CONTENT || left < 0) {
                    throw new ProtocolException("other content than it had announced");
                }
                out.write(frame.payload());
            }
            out.close();
        }
    }

    private Session connected() {
        while (true) {
            long seen = changed.seen();
            if (lost.isDone()) {
                throw lost.join().exception();
            }
            Session current = session;
            if (current != null && current.isOpen()) {
                return current;
            }
            changed.await(seen, RECONNECTING);
        }
    }

    private void tell(ObjectNode message) {
        Session current = session;
        if (current != null) {
            try {
                current.link.send(message);
            } catch (IOException _) {
                current.close();
            }
        }
    }

    private void broke(ProtocolException e) {
        lose(RUNNER_LOST.because("pod %s broke the channel's rules by sending %s".formatted(pod, e.getMessage())));
    }

    /** Loses the runner when it has been silent too long, until the returned thread is interrupted. */
    private Thread watch(Refusal refusal) {
        Thread watchdog = Threads.start("watchdog", () -> {
            for (Duration left = PATIENCE; left.isPositive(); ) {
                Thread.sleep(left);
                Session current = session;
                left = current == null ? Duration.ZERO : PATIENCE.minus(current.link.idle());
            }
            lose(refusal);
        });
        onLoss(_ -> watchdog.interrupt());
        return watchdog;
    }

    private void awaitReturn(@Nullable Session broken) {
        Thread timer = Threads.after(RECONNECTING, "reconnect", () -> {
            if (Objects.equals(session, broken)) {
                lose(RUNNER_LOST.because("pod %s did not reconnect within %d s; see whether its node is up"
                        .formatted(pod, RECONNECTING.toSeconds())));
            }
        });
        onLoss(_ -> timer.interrupt());
    }

    private static ObjectNode abortMessage(Refusal refusal) {
        return Link.message("abort").put("reason", refusal.reason().toString()).put("message", refusal.message());
    }
}
