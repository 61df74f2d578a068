package dev.paddock.core.receipt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import dev.paddock.core.ledger.Chain;
import java.util.Arrays;
import java.util.List;

/** An in-toto statement. {@code text} is exactly what is signed. */
public record Statement(Kind kind, JsonNode predicate, String text) {
    /** What a statement is about. Receipts and tombstones are the links of an Org's chain. */
    public enum Kind {
        RECEIPT("https://paddock.dev/receipt/v1"),
        TOMBSTONE("https://paddock.dev/tombstone/v1"),
        EXPORT("https://paddock.dev/export/v1");

        private final String predicateType;

        Kind(String predicateType) {
            this.predicateType = predicateType;
        }
    }

    /** Something that a statement vouches for. */
    public record Subject(String name, Digest hash) {}

    public static Statement of(Kind kind, List<Subject> subjects, ObjectNode predicate) {
        ObjectNode statement = Json.object().put("_type", "https://in-toto.io/Statement/v1");
        ArrayNode listed = statement.putArray("subject");
        subjects.forEach(subject -> listed.addObject()
                .put("name", subject.name())
                .putObject("digest")
                .put("sha256", subject.hash().hex()));
        statement.put("predicateType", kind.predicateType).set("predicate", predicate);
        return new Statement(kind, predicate, new String(Json.bytes(statement), UTF_8));
    }

    static Statement parse(String text) {
        JsonNode statement = Json.read(text);
        String type = statement.path("predicateType").asText();
        Kind kind = Arrays.stream(Kind.values())
                .filter(known -> known.predicateType.equals(type))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException(
                        "this release doesn't know statements of the type " + Text.quoted(type)));
        return new Statement(kind, statement.path("predicate"), text);
    }

    /** It covers the statement and not the envelope, since a signature can be altered and stay valid. */
    public Digest hash() {
        return Digest.of(text.getBytes(UTF_8));
    }

    public String org() {
        return predicate.path("org").asText();
    }

    /** The place in a chain that a field of the predicate names. */
    public Chain place(String field) {
        JsonNode place = predicate.path(field);
        return new Chain(
                place.path("length").asLong(), Digest.parse(place.path("head").asText()));
    }
}
