package dev.paddock.cli.grant;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** A CapabilityGrant as the API server gave it. Whatever is shown of it is safe for a terminal. */
record Grant(JsonNode tree) {
    static final String PLURAL = "capabilitygrants";
    static final List<String> COLUMNS = List.of("NAME", "PHASE", "RUN", "OP", "EXPIRES", "WHAT");

    private static final int MAX_CELL_BYTES = 80;

    String name() {
        return tree.at("/metadata/name").asText();
    }

    boolean standing() {
        return !tree.at("/spec/when").isMissingNode();
    }

    String phase() {
        return tree.at("/status/phase").asText("Pending");
    }

    /** Whether it waits for a decision, or covers operations. */
    boolean open() {
        return phase().equals("Pending") || phase().equals("Active");
    }

    String message() {
        return tree.at("/status/conditions/0/message").asText();
    }

    List<String> row() {
        return List.of(
                name(),
                shown("/status/phase"),
                shown("/spec/request/run"),
                shown("/spec/request/op"),
                shown("/spec/expiresAt"),
                Text.shortened(what(), MAX_CELL_BYTES));
    }

    private String what() {
        String element = shown("/spec/request/page/element");
        return element.isEmpty()
                ? shown(standing() ? "/spec/when" : "/spec/request/why")
                : shown("/spec/request/page/url") + ": " + element;
    }

    /** One line for each field, and nothing cut. */
    String inFull() {
        var fields = new LinkedHashMap<String, String>();
        fields.put("Grant", "/metadata/name");
        fields.put("Phase", "/status/phase");
        fields.put("Run", "/spec/request/run");
        fields.put("Requested by", "/spec/request/requestedBy");
        fields.put("Why", "/spec/request/why");
        fields.put("Operation", "/spec/request/op");
        fields.put("Arguments", "/spec/request/args");
        fields.put("Page", "/spec/request/page/url");
        fields.put("Title", "/spec/request/page/title");
        fields.put("Element", "/spec/request/page/element");
        fields.put("Screenshot", "/spec/request/page/screenshot");
        fields.put("When", "/spec/when");
        fields.put("Max uses", "/spec/maxUses");
        fields.put("Expires", "/spec/expiresAt");
        fields.put("Decided by", "/spec/decidedBy");
        return fields.entrySet().stream()
                .filter(field -> !shown(field.getValue()).isEmpty())
                .map(field -> "%-14s%s".formatted(field.getKey() + ":", shown(field.getValue())))
                .collect(Collectors.joining("\n"));
    }

    private String shown(String pointer) {
        return Text.printable(tree.at(pointer).asText());
    }
}
