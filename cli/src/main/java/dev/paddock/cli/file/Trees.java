package dev.paddock.cli.file;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.file.Syntax.Alias;
import dev.paddock.cli.file.Syntax.Entry;
import dev.paddock.cli.file.Syntax.Fault;
import dev.paddock.cli.file.Syntax.Mapping;
import dev.paddock.cli.file.Syntax.Scalar;
import dev.paddock.cli.file.Syntax.Sequence;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import java.util.HashSet;
import java.util.List;

/** Turns {@link Syntax} into the tree that the API server stores: aliases and merges expanded, null fields dropped. */
final class Trees {
    /** What a file's aliases may add to it, so that a few lines can't expand without bound. */
    private static final int MAX_GROWTH = 16 << 20;

    private long room = MAX_GROWTH;

    JsonNode of(Syntax document) {
        return withoutNulls(expand(document, 0));
    }

    private JsonNode expand(Syntax syntax, int depth) {
        return switch (syntax) {
            case Scalar scalar -> scalar.value();
            case Alias alias -> {
                Syntax target = alias.target();
                room -= target.end() - target.start();
                if (room < 0 || depth > Syntax.MAX_DEPTH) {
                    throw new Fault(
                            alias.start(), "aliases expand to more than 16 MiB or " + Syntax.MAX_DEPTH + " levels");
                }
                yield expand(target, depth);
            }
            case Sequence sequence -> {
                ArrayNode array = Json.MAPPER.createArrayNode();
                sequence.items().forEach(item -> array.add(expand(item, depth + 1)));
                yield array;
            }
            case Mapping mapping -> object(mapping, depth);
        };
    }

    private ObjectNode object(Mapping mapping, int depth) {
        ObjectNode object = Json.object();
        var written = new HashSet<String>();
        for (Entry entry : mapping.entries()) {
            if (!written.add(entry.name())) {
                throw new Fault(
                        entry.key().start(), "the key " + Text.quoted(entry.name()) + " appears twice; keep one");
            }
            JsonNode value = expand(entry.value(), depth + 1);
            if (entry.merges()) {
                merge(value, object, entry.key().start());
            } else {
                object.set(entry.name(), value);
            }
        }
        return object;
    }

    private static void merge(JsonNode sources, ObjectNode object, int offset) {
        ObjectNode merged = Json.object();
        for (JsonNode source : sources.isArray() ? sources : List.of(sources)) {
            if (!source.isObject()) {
                throw new Fault(offset, "<< takes a mapping, or a list of them");
            }
            source.forEachEntry(merged::putIfAbsent);
        }
        merged.forEachEntry((name, value) -> {
            // kubectl lets the merge win over a key above it, and Kustomize lets the key win.
            if (object.has(name) && !value.equals(object.get(name))) {
                throw new Fault(offset, "<< sets " + Text.quoted(name) + " again; move << above that key");
            }
            object.set(name, value);
        });
    }

    private static JsonNode withoutNulls(JsonNode tree) {
        if (tree instanceof ObjectNode object) {
            object.removeNulls();
        }
        tree.forEach(Trees::withoutNulls);
        return tree;
    }
}
