package dev.paddock.core.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;

/**
 * The end of a run's hash chain. An entry's {@code hash} is the SHA-256 of its RFC 8785 form without that field, and
 * that form includes its {@code sequence} and the {@code previousHash}.
 */
public record Chain(long length, Digest head) {
    public static final Chain EMPTY = new Chain(0, new Digest("0".repeat(64)));

    /** Gives the entry its place and its hash, and returns the longer chain. */
    public Chain append(ObjectNode entry) {
        entry.put("sequence", length + 1).put("previousHash", head.toString()).remove("hash");
        Digest hash = Json.hash(entry);
        entry.put("hash", hash.toString());
        return new Chain(length + 1, hash);
    }

    /** Returns the longer chain if {@code entry} is, unchanged, the next one. */
    public Chain verify(JsonNode entry) {
        ObjectNode expected = entry.isObject() ? entry.deepCopy() : Json.object();
        Chain longer = append(expected);
        if (!entry.isObject() || !Json.hash(expected).equals(Json.hash(entry))) {
            throw new IllegalArgumentException("entry " + longer.length + " was changed, moved or dropped");
        }
        return longer;
    }
}
