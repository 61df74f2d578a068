package dev.paddock.core.operation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Fields;
import dev.paddock.core.Json;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A request for one operation, as it arrived. Its {@code op} and {@code args} have not been judged yet. */
public record Envelope(
        String id,
        String op,
        JsonNode args,
        @Nullable String correlationId,
        @Nullable String policyDecisionRef) {

    private static final Pattern LABEL = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._:-]{0,127}");

    public static Envelope read(JsonNode tree, String defaultId) {
        var fields =
                new Fields(tree, "", "id", "op", "args", "runId", "correlationId", "policyDecisionRef", "createdAt");
        return new Envelope(
                fields.optionalParsed("id", Envelope::label).orElse(defaultId),
                fields.text("op"),
                fields.node("args").orElseGet(Json::object),
                fields.optionalParsed("correlationId", Envelope::label).orElse(null),
                fields.optionalParsed("policyDecisionRef", Envelope::label).orElse(null));
    }

    /** Tells a repeated request from another one that reuses its id. */
    public Digest digest() {
        return Json.hash(Json.object().put("op", op).set("args", args));
    }

    static String label(String text) {
        if (!LABEL.matcher(text).matches()) {
            throw new IllegalArgumentException("use up to 128 letters, digits and the signs . _ : -");
        }
        return text;
    }
}
