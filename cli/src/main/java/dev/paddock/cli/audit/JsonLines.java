package dev.paddock.cli.audit;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.paddock.core.Json;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.Iterator;
import java.util.stream.Stream;

/** Reads JSON values one at a time, however they are laid out in lines. */
final class JsonLines {
    private static final ObjectReader ONE_OF_MANY =
            Json.MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private JsonLines() {}

    /** An array, or a page of the API, stands for its items. Bad JSON is an IllegalArgumentException. */
    static Iterator<JsonNode> of(Reader text, String name) throws IOException {
        JsonParser parser = Json.MAPPER.createParser(text).disable(JsonParser.Feature.AUTO_CLOSE_SOURCE);
        return Stream.generate(() -> next(parser, name))
                .takeWhile(value -> !value.isMissingNode())
                .flatMap(JsonLines::items)
                .iterator();
    }

    private static Stream<JsonNode> items(JsonNode value) {
        JsonNode list = value.size() == 1 && value.has("items") ? value.get("items") : value;
        return list.isArray() ? list.valueStream() : Stream.of(value);
    }

    private static JsonNode next(JsonParser parser, String name) {
        try {
            return parser.nextToken() == null ? MissingNode.getInstance() : ONE_OF_MANY.readTree(parser);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(
                    "line %d of %s is not JSON: %s"
                            .formatted(parser.currentLocation().getLineNr(), name, e.getOriginalMessage()),
                    e);
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(name + " is not UTF-8 text", e);
        } catch (IOException e) {
            throw new UncheckedIOException(new IOException(name + " broke off: " + e.getMessage(), e));
        }
    }
}
