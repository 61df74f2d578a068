package dev.paddock.operator.browser;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.net.Endpoint;
import java.io.ByteArrayOutputStream;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What happens in one session: JSON lines for its artifact, and what the next result must tell. Any thread may add. */
final class Trace {
    /** Past this it is stored with the next step, so that a long session takes no more memory than a short one. */
    private static final int PART_BYTES = 256 << 10;

    private static final int MAX_NOTES = 10;
    private static final int MAX_REFUSALS = 32;

    private final Mask mask;
    private final Clock clock;
    private final List<String> notes = new ArrayList<>();
    private final Map<Endpoint, Refusal> refusals = new LinkedHashMap<>();
    private ByteArrayOutputStream lines = new ByteArrayOutputStream();
    private long dropped;

    Trace(Mask mask, Clock clock) {
        this.mask = mask;
        this.clock = clock;
    }

    /** Something that a page did. A page that floods the trace gets only counted. */
    synchronized void add(String type, ObjectNode fields) {
        if (lines.size() > 2 * PART_BYTES) {
            dropped++;
        } else {
            write(type, fields);
        }
    }

    synchronized void step(ObjectNode fields) {
        write("step", fields);
    }

    /** Something that the agent should hear of. */
    synchronized void note(String type, String message) {
        add(type, Json.object().put("message", message));
        if (notes.size() < MAX_NOTES) {
            notes.add(mask.line(message));
        }
    }

    synchronized void refused(Endpoint endpoint, Refusal refusal) {
        add(
                "refused",
                Json.object()
                        .put("host", endpoint.toString())
                        .put("reason", refusal.reason().toString())
                        .put("message", refusal.message()));
        if (refusals.size() < MAX_REFUSALS) {
            refusals.put(endpoint, refusal);
        }
    }

    /** Why the gateway didn't reach this host, which is then no longer news. */
    synchronized Optional<Refusal> takeRefusal(Endpoint endpoint) {
        return Optional.ofNullable(refusals.remove(endpoint));
    }

    synchronized List<Outcome.Blocked> takeBlocked() {
        List<Outcome.Blocked> blocked = refusals.entrySet().stream()
                .filter(each -> each.getValue().reason().isDenial())
                .map(each -> new Outcome.Blocked(
                        mask.line(each.getKey().toString()),
                        each.getValue().reason(),
                        mask.line(each.getValue().message())))
                .toList();
        refusals.clear();
        return blocked;
    }

    synchronized List<String> takeNotes() {
        List<String> taken = List.copyOf(notes);
        notes.clear();
        return taken;
    }

    /** A text as a line would hold it, for keeping until then. */
    String line(String text) {
        return mask.line(text);
    }

    synchronized boolean isLong() {
        return lines.size() > PART_BYTES;
    }

    synchronized byte[] takeLines() {
        if (dropped > 0) {
            write("dropped", Json.object().put("count", dropped));
        }
        byte[] taken = lines.toByteArray();
        lines = new ByteArrayOutputStream();
        dropped = 0;
        return taken;
    }

    private void write(String type, ObjectNode fields) {
        ObjectNode line = Json.object().put("time", clock.instant().toString()).put("type", type);
        fields.forEachEntry((name, value) -> {
            if (!value.isTextual()) {
                line.set(name, value);
            } else if (!value.asText().isEmpty()) {
                line.put(name, mask.line(value.asText()));
            }
        });
        lines.writeBytes(Json.bytes(line));
        lines.write('\n');
    }
}
