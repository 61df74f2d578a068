package dev.paddock.operator.inspector;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.ledger.EventType;
import java.time.Instant;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An entry of a run's chain. */
record Entry(JsonNode tree) {
    static boolean is(JsonNode entry, EventType type) {
        return entry.path("type").asText().equals(type.toString());
    }

    /** Empty if it has no such field. */
    public String field(String name) {
        JsonNode value = tree.path(name);
        return value.isArray()
                ? value.valueStream().map(JsonNode::asText).collect(Collectors.joining(", "))
                : value.asText();
    }

    public Instant time() {
        return Instant.parse(field("time"));
    }

    public String gist() {
        return Stream.of("operationId", "phase", "reason", "decidedBy", "path", "pod", "signedBy")
                .map(this::field)
                .filter(text -> !text.isEmpty())
                .collect(Collectors.joining(" · "));
    }

    public String json() {
        return Words.pretty(tree);
    }
}
