package dev.paddock.core.redact;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Finds the bytes of the values that some paths select, so that the rest of a document stays as it was sent. */
record FieldSearch(List<FieldPath> paths) {
    /** Unlike the mapper for requests, this one reads duplicate keys, and both values are found. */
    private static final JsonFactory JSON =
            JsonFactory.builder().disable(JsonFactory.Feature.CHARSET_DETECTION).build();

    private static final byte[] BOM = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

    /** Empty when the bytes are not JSON, or lines of it. */
    Optional<BitSet> find(byte[] document) {
        var found = new BitSet();
        int start = document.length >= 3 && Arrays.equals(document, 0, 3, BOM, 0, 3) ? 3 : 0;
        try (JsonParser parser = JSON.createParser(document, start, document.length - start)) {
            var parents = new ArrayDeque<long[]>();
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isStructEnd()) {
                    parents.pop();
                } else if (token != JsonToken.FIELD_NAME) {
                    JsonStreamContext context = parser.getParsingContext();
                    JsonStreamContext parent = token.isStructStart() ? context.getParent() : context;
                    long[] states = new long[paths.size()];
                    boolean selected = false;
                    for (int i = 0; i < states.length; i++) {
                        states[i] = parents.isEmpty() ? 1 : paths.get(i).descend(parents.getFirst()[i], parent);
                        selected |= paths.get(i).selects(states[i]);
                    }
                    if (selected) {
                        int from = (int) parser.currentTokenLocation().getByteOffset();
                        parser.skipChildren().finishToken();
                        found.set(
                                start + from,
                                start + (int) parser.currentLocation().getByteOffset());
                    } else if (token.isStructStart()) {
                        parents.push(states);
                    }
                }
            }
            return Optional.of(found);
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    /** Whether a document of another kind, such as CSV, XML or broken JSON, names a field that a path would hide. */
    boolean mentionedIn(byte[] document) {
        String text = new String(document, UTF_8).replace("\0", "").toLowerCase(Locale.ROOT);
        return paths.stream().anyMatch(path -> text.contains(path.lastName().toLowerCase(Locale.ROOT)));
    }
}
