package dev.paddock.operator.operation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.paddock.core.Fields;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.Text;
import dev.paddock.core.operation.Operation.BrowserStep;
import dev.paddock.core.operation.WorkspacePath;
import dev.paddock.operator.artifact.Batch;
import dev.paddock.operator.browser.Outcome;
import dev.paddock.operator.gateway.Outputs;
import dev.paddock.operator.ledger.Artifact;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns what a runner delivers into a redacted result and durable artifacts. It trusts none of it. */
final class Delivery implements Outputs, AutoCloseable {
    private static final int INLINE_OUTPUT = 64 << 10;

    /** What is read on purpose is wanted in the answer. */
    private static final int INLINE_CONTENT = 1 << 20;

    private static final int MAX_FILES = 20_000;
    private static final int MAX_SKIPPED = 100;

    private final Call call;
    private final Batch batch;
    private final List<Artifact> artifacts = new ArrayList<>();
    private ObjectNode result = Json.object();
    private int files;
    private @Nullable Refusal setback;

    Delivery(Call call, Batch batch) {
        this.call = call;
        this.batch = batch;
    }

    @Override
    public void restart() {
        batch.close();
        artifacts.clear();
        files = 0;
        setback = null;
        result = Json.object()
                .put("id", call.envelope().id())
                .put("op", call.operation().name())
                .put("status", "");
    }

    @Override
    public OutputStream open(String kind, String path, long size) throws IOException {
        Run.Seat seat = call.run().seat();
        if (size < 0
                || size
                        > Math.max(
                                seat.claim().workspaceBytes(), seat.manifest().maxOutputBytes())
                || ++files > MAX_FILES) {
            throw new ProtocolException("more output than its limits allow");
        }
        return switch (kind) {
            case "stdout", "stderr" -> stream(kind, INLINE_OUTPUT);
            case "content" -> stream(kind, INLINE_CONTENT);
            case "file" -> file(path);
            default -> throw new ProtocolException("an output of the kind " + Text.quoted(kind));
        };
    }

    /** Takes the runner's {@code result} message, and makes the artifacts durable. */
    void complete(ObjectNode message) {
        JsonNode reported = message.path("result");
        Stream.of("durationMs", "exitCode", "size", "fileSize")
                .filter(name -> reported.path(name).isIntegralNumber())
                .forEach(name -> result.put(
                        name,
                        Math.clamp(
                                reported.get(name).asLong(), 0, name.equals("exitCode") ? 255 : Fields.MAX_INTEGER)));
        if (reported.has("hash")) {
            result.put(
                    "hash", Text.shortened(Text.printable(reported.get("hash").asText()), 71));
        }
        if (reported.has("truncated")) {
            result.put(
                    "truncated",
                    result.path("truncated").asBoolean()
                            || reported.get("truncated").asBoolean());
        }
        if (reported.has("entries")) {
            result.set("entries", Results.redacted(reported.get("entries"), call.redactor()));
        }
        if (result.has("exitCode")) {
            result.putIfAbsent("stdout", TextNode.valueOf(""));
            result.putIfAbsent("stderr", TextNode.valueOf(""));
        }
        if (result.has("fileSize") && !result.has("contentBase64")) {
            result.putIfAbsent("content", TextNode.valueOf(""));
        }
        skipped(message);
        try {
            batch.publish();
        } catch (RefusedException e) {
            setback = e.refusal();
            artifacts.clear();
        }
        Results.name(result, artifacts);
        Optional.ofNullable(setback)
                .or(() -> Results.refusal(reported)
                        .map(refusal -> refusal.reason().because(shown(refusal.message()))))
                .ifPresentOrElse(refusal -> Results.fail(result, refusal), () -> Results.succeed(result));
    }

    /** Takes the result of a request from {@code sender}, which writes the redacted body to the stream that it is given. */
    void receive(Function<OutputStream, ObjectNode> sender) {
        var spill = new Spill(batch, INLINE_OUTPUT);
        var buffered = new BufferedOutputStream(spill, 4 * INLINE_OUTPUT);
        result = sender.apply(buffered);
        if (result.has("httpStatus")) {
            try {
                buffered.flush();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            keep("body", spill);
            batch.publish();
            Results.name(result, artifacts);
        }
    }

    /** Takes what came of a browser step. If its files can't be kept, the result still says what it did. */
    void receive(Outcome outcome, Duration took) {
        String id = call.envelope().id();
        result = Json.object()
                .put("id", id)
                .put("op", call.operation().name())
                .put("status", "")
                .put("durationMs", took.toMillis())
                .setAll(outcome.fields());
        Optional<Refusal> failure = outcome.failure();
        try {
            outcome.screenshot()
                    .ifPresent(
                            png -> artifacts.add(Artifacts.screenshot(call.run(), id, "screenshot", batch.add(png))));
            outcome.text().ifPresent(text -> {
                var spill = new Spill(batch, INLINE_OUTPUT);
                byte[] bytes = text.getBytes(UTF_8);
                spill.write(bytes, 0, bytes.length);
                keep("text", spill);
            });
            String session = ((BrowserStep) call.operation()).sessionId();
            outcome.trace()
                    .ifPresent(lines -> artifacts.add(Artifacts.trace(call.run(), id, session, batch.add(lines))));
            batch.publish();
        } catch (RefusedException e) {
            artifacts.clear();
            failure = failure.or(() -> Optional.of(e.refusal()
                    .reason()
                    .because("the step was taken, but " + e.refusal().message())));
        }
        Results.name(result, artifacts);
        failure.ifPresentOrElse(refusal -> Results.fail(result, refusal), () -> Results.succeed(result));
    }

    ObjectNode result() {
        return result;
    }

    List<Artifact> artifacts() {
        return artifacts;
    }

    @Override
    public void close() {
        batch.close();
    }

    private void skipped(ObjectNode message) {
        if (message.path("skippedCount").asInt() > 0) {
            ArrayNode skipped = result.put(
                            "skippedCount", message.get("skippedCount").asInt())
                    .putArray("skipped");
            message.path("skipped")
                    .valueStream()
                    .limit(MAX_SKIPPED)
                    .forEach(file -> skipped.addObject()
                            .put("path", shown(file.path("path").asText()))
                            .put("why", shown(file.path("why").asText())));
            JsonNode first = skipped.path(0);
            result.put(
                    "message",
                    "%d of the outputs could not be kept, such as %s: %s"
                            .formatted(
                                    message.get("skippedCount").asInt(),
                                    Text.quoted(first.path("path").asText()),
                                    first.path("why").asText()));
        }
    }

    private String shown(String text) {
        return Text.shortened(Text.printable(call.redactor().redact(text)), 1024);
    }

    private OutputStream stream(String kind, int inlineBytes) {
        var spill = new Spill(batch, inlineBytes);
        return new Guarded(() -> call.redactor().redacting(spill), () -> keep(kind, spill));
    }

    private void keep(String kind, Spill spill) {
        byte[] start = spill.start();
        Optional<String> text = Text.utf8(start);
        if (text.isEmpty() && kind.equals("content")) {
            result.put("contentBase64", Base64.getEncoder().encodeToString(start));
        } else {
            result.put(kind, text.orElseGet(() -> new String(start, UTF_8)));
        }
        if (spill.isCut()) {
            result.put("truncated", true);
        }
        // Text that JSON can't carry exactly is kept as an artifact too.
        if (spill.isCut() || (text.isEmpty() && !kind.equals("content"))) {
            artifacts.add(Artifacts.stream(call.run(), call.envelope().id(), kind, spill.store()));
        }
    }

    private OutputStream file(String given) throws ProtocolException {
        WorkspacePath path;
        try {
            path = WorkspacePath.parse(given);
        } catch (RefusedException _) {
            path = WorkspacePath.ROOT;
        }
        String folder = path.top();
        if (!folder.equals("outputs") && !folder.equals("logs")) {
            throw new ProtocolException("a file from outside outputs and logs");
        }
        String name = path.toString();
        var draft = new AtomicReference<Batch.Draft>();
        return new Guarded(
                () -> draft.updateAndGet(_ -> batch.draft()),
                () -> artifacts.add(Artifacts.file(
                        call.run(),
                        call.envelope().id(),
                        folder.equals("logs") ? "log" : "output",
                        name,
                        requireNonNull(draft.get()).finish())));
    }

    /** When bytes can't be kept, the operation fails with that reason, and the rest of the delivery is still read. */
    private final class Guarded extends OutputStream {
        private final Runnable keep;
        private @Nullable OutputStream out;

        Guarded(Supplier<OutputStream> opener, Runnable keep) {
            this.keep = keep;
            try {
                out = opener.get();
            } catch (RefusedException e) {
                giveUp(e);
            }
        }

        @Override
        public void write(int b) throws IOException {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            try {
                if (out != null) {
                    out.write(bytes, offset, length);
                }
            } catch (RefusedException e) {
                giveUp(e);
            }
        }

        @Override
        public void close() throws IOException {
            try {
                if (out != null) {
                    out.close();
                    keep.run();
                }
            } catch (RefusedException e) {
                giveUp(e);
            }
        }

        private void giveUp(RefusedException e) {
            out = null;
            setback = requireNonNullElse(setback, e.refusal());
        }
    }
}
