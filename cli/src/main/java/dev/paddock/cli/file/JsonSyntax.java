package dev.paddock.cli.file;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.paddock.cli.file.Syntax.Entry;
import dev.paddock.cli.file.Syntax.Fault;
import dev.paddock.cli.file.Syntax.Mapping;
import dev.paddock.cli.file.Syntax.Scalar;
import dev.paddock.cli.file.Syntax.Sequence;
import dev.paddock.core.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Builds {@link Syntax} from JSON values that follow one another, which a YAML parser would refuse. */
final class JsonSyntax {
    private JsonSyntax() {}

    static List<Syntax> documents(String text) {
        var documents = new ArrayList<Syntax>();
        try (JsonParser parser = Json.MAPPER.createParser(text.toCharArray())) {
            try {
                while (parser.nextToken() != null) {
                    documents.add(node(parser));
                }
            } catch (JsonProcessingException e) {
                throw new Fault(end(parser), "not JSON: " + e.getOriginalMessage());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return documents;
    }

    private static Syntax node(JsonParser parser) throws IOException {
        int start = start(parser);
        if (parser.isExpectedStartObjectToken()) {
            var entries = new ArrayList<Entry>();
            while (parser.nextToken() != JsonToken.END_OBJECT) {
                int keyStart = start(parser);
                String name = parser.currentName();
                var key = new Scalar(TextNode.valueOf(name), Optional.empty(), keyStart, keyStart + name.length() + 2);
                parser.nextToken();
                entries.add(new Entry(key, node(parser)));
            }
            return new Mapping(entries, true, start, end(parser));
        }
        if (parser.isExpectedStartArrayToken()) {
            var items = new ArrayList<Syntax>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                items.add(node(parser));
            }
            return new Sequence(items, true, start, end(parser));
        }
        String text = parser.getText();
        JsonNode value = parser.hasToken(JsonToken.VALUE_STRING) ? TextNode.valueOf(text) : Scalars.resolve(text);
        return new Scalar(value, Optional.empty(), start, end(parser));
    }

    private static int start(JsonParser parser) {
        return (int) parser.currentTokenLocation().getCharOffset();
    }

    private static int end(JsonParser parser) {
        return (int) parser.currentLocation().getCharOffset();
    }
}
