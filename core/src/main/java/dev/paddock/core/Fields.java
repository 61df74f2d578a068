package dev.paddock.core;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Reads a JSON object strictly. An unknown field, a missing one or a value of another type is {@code invalid_request},
 * with a message that names the field. Nothing is converted, so no value changes silently.
 */
public final class Fields {
    /** The largest integer that every JSON reader keeps exactly. */
    public static final long MAX_INTEGER = (1L << 53) - 1;

    private final JsonNode object;
    private final String prefix;

    /** {@code path} names the object in messages, and is empty for the outermost one. */
    public Fields(JsonNode object, String path, String... known) {
        this.object = object;
        this.prefix = path.isEmpty() ? "" : path + ".";
        if (!object.isObject()) {
            throw refuse((path.isEmpty() ? "the request" : path) + " must be an object");
        }
        List<String> names = List.of(known);
        for (var field : object.properties()) {
            if (!names.contains(field.getKey())) {
                throw refuse("unknown field %s; the fields are %s"
                        .formatted(Text.quoted(prefix + field.getKey()), String.join(", ", names)));
            }
        }
    }

    public Optional<JsonNode> node(String name) {
        return Optional.ofNullable(object.get(name)).filter(value -> !value.isNull());
    }

    public String text(String name) {
        return optionalText(name).orElseThrow(() -> missing(name));
    }

    public Optional<String> optionalText(String name) {
        return node(name).map(value -> asText(name, value));
    }

    /** Text turned into a value by a parser that throws {@link IllegalArgumentException}. */
    public <T> T parsed(String name, Function<String, T> parser) {
        return optionalParsed(name, parser).orElseThrow(() -> missing(name));
    }

    public <T> Optional<T> optionalParsed(String name, Function<String, T> parser) {
        return optionalText(name).map(text -> parse(name, text, parser));
    }

    /** A list left out is empty. */
    public List<String> texts(String name) {
        return list(name, text -> text);
    }

    public <T> List<T> list(String name, Function<String, T> parser) {
        var values = new ArrayList<T>();
        node(name).ifPresent(list -> {
            if (!list.isArray()) {
                throw invalid(name, "must be a list of strings");
            }
            for (JsonNode value : list) {
                String element = name + "[" + values.size() + "]";
                values.add(parse(element, asText(element, value), parser));
            }
        });
        return List.copyOf(values);
    }

    /** An object within this one. */
    public Fields object(String name, String... known) {
        return new Fields(node(name).orElseThrow(() -> missing(name)), prefix + name, known);
    }

    /** A list of objects, each of which {@code reader} is given with its path. */
    public <T> List<T> objects(String name, int max, BiFunction<JsonNode, String, T> reader) {
        JsonNode list = node(name).orElseGet(Json.MAPPER::createArrayNode);
        if (!list.isArray() || list.size() > max) {
            throw invalid(name, "must be a list of at most " + max + " objects");
        }
        return IntStream.range(0, list.size())
                .mapToObj(i -> reader.apply(list.get(i), prefix + name + "[" + i + "]"))
                .toList();
    }

    /** An object of strings, in the order of its parsed keys. One left out is empty. */
    public Map<String, String> map(String name, UnaryOperator<String> keyParser, UnaryOperator<String> valueParser) {
        JsonNode entries = node(name).orElseGet(Json::object);
        if (!entries.isObject()) {
            throw invalid(name, "must be an object of strings");
        }
        var values = new TreeMap<String, String>();
        entries.forEachEntry((key, value) -> {
            String entry = name + "[" + Text.quoted(key) + "]";
            if (values.put(parse(name, key, keyParser), parse(entry, asText(entry, value), valueParser)) != null) {
                throw invalid(entry, "is given twice");
            }
        });
        return Collections.unmodifiableMap(values);
    }

    public OptionalLong integer(String name, long min) {
        return node(name).stream()
                .mapToLong(value -> {
                    if (!value.canConvertToExactIntegral()
                            || !value.canConvertToLong()
                            || value.longValue() < min
                            || value.longValue() > MAX_INTEGER) {
                        throw invalid(name, "must be a whole number from " + min + " to " + MAX_INTEGER);
                    }
                    return value.longValue();
                })
                .findAny();
    }

    /** A flag left out is false. */
    public boolean flag(String name) {
        return node(name)
                .map(value -> {
                    if (!value.isBoolean()) {
                        throw invalid(name, "must be true or false");
                    }
                    return value.booleanValue();
                })
                .orElse(false);
    }

    public RefusedException missing(String name) {
        return invalid(name, "is required");
    }

    public RefusedException invalid(String name, String problem) {
        return refuse(prefix + name + " " + problem);
    }

    private String asText(String name, JsonNode value) {
        if (value.isTextual()) {
            // UTF-8 would turn it into a question mark.
            if (hasHalfACharacter(value.textValue())) {
                throw invalid(name, "holds half a character: a surrogate without its pair");
            }
            return value.textValue();
        }
        throw invalid(
                name,
                value.isValueNode()
                        ? "must be a string, but reads as %s; put it in quotes".formatted(value)
                        : "must be a string, not an "
                                + value.getNodeType().name().toLowerCase(Locale.ROOT));
    }

    private static boolean hasHalfACharacter(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
                return true;
            }
        }
        return false;
    }

    private <T> T parse(String name, String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw invalid(name, "can't be " + Text.quoted(text) + ": " + e.getMessage());
        }
    }

    private static RefusedException refuse(String message) {
        return Reason.INVALID_REQUEST.because(message).exception();
    }
}
