package dev.paddock.cli.file;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.paddock.cli.file.Syntax.Alias;
import dev.paddock.cli.file.Syntax.Entry;
import dev.paddock.cli.file.Syntax.Mapping;
import dev.paddock.cli.file.Syntax.Scalar;
import dev.paddock.cli.file.Syntax.Sequence;
import dev.paddock.core.Reason;
import dev.paddock.core.RefusedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Changes fields of a file's resources by splicing its text, so that comments, order and style stay as they are. The
 * result is read back, and refused unless it differs in just the way that was asked for.
 */
public final class ResourceEditor {
    private static final Pattern ANCHOR = Pattern.compile("&\\S+\\s+");
    private static final Pattern BLOCK_HEADER_COMMENT = Pattern.compile("[|>][-+0-9]*([ \\t]+#.*)");
    private static final Pattern LONE_RETURN = Pattern.compile("\r(?!\n)");
    private static final Pattern STARTS_AS_DATE = Pattern.compile("[0-9]{4}-[0-9]{1,2}-[0-9]");

    private final ResourceFile file;
    private final String text;
    private final String newline;
    private final TreeMap<Span, String> splices = new TreeMap<>();
    private final Map<Resource, JsonNode> expected = new HashMap<>();

    private record Span(int start, int end) implements Comparable<Span> {
        @Override
        public int compareTo(Span other) {
            return start != other.start ? Integer.compare(start, other.start) : Integer.compare(end, other.end);
        }
    }

    public ResourceEditor(ResourceFile file) {
        this.file = file;
        this.text = file.text();
        if (LONE_RETURN.matcher(text).find()) {
            throw Reason.INVALID_REQUEST
                    .because(file.path() + " has lines that end in a carriage return alone; save it with LF or CRLF")
                    .exception();
        }
        this.newline = text.contains("\r\n") ? "\r\n" : "\n";
    }

    /** Sets a string field of the mapping at {@code parent}, a JSON pointer. */
    public void set(Resource resource, String parent, String key, String value) {
        Mapping mapping = mapping(resource, parent);
        expected(resource, parent).put(key, value);
        entry(mapping, key).ifPresentOrElse(entry -> replace(entry.value(), value), () -> append(mapping, key, value));
    }

    /**
     * Rewrites a mapping of strings and lists of strings so that every tool reads it as its author typed it. YAML takes
     * {@code off} and {@code 1.10} for other types and Kustomize rewrites times, so they get quotes. Server-side apply
     * refuses a null that client-side apply drops, so fields without a value go. Fields that this may remove are to
     * be {@link #set} by a later editor.
     *
     * @param numbers the fields that hold numbers
     */
    public void disambiguate(Resource resource, String pointer, Set<String> numbers) {
        Mapping mapping = mapping(resource, pointer);
        ObjectNode tree = expected(resource, pointer);
        for (Entry entry : mapping.entries()) {
            if (entry.merges()) {
                quoteTimes(entry.value());
            } else if (entry.value() instanceof Sequence list) {
                for (int i = 0; i < list.items().size(); i++) {
                    int index = i;
                    quote(list.items().get(i))
                            .ifPresent(typed ->
                                    tree.withArrayProperty(entry.name()).set(index, typed));
                }
            } else if (!numbers.contains(entry.name())) {
                quote(entry.value()).ifPresent(typed -> tree.put(entry.name(), typed));
            }
        }
        removeNulls(mapping);
    }

    /** The file with all changes made. Nothing is written. */
    public ResourceFile edited() {
        if (splices.isEmpty()) {
            return file;
        }
        var result = new StringBuilder();
        int done = 0;
        for (var splice : splices.entrySet()) {
            result.append(text, done, splice.getKey().start()).append(splice.getValue());
            done = splice.getKey().end();
        }
        var edited = new ResourceFile(
                file.path(), result.append(text, done, text.length()).toString());
        List<Resource> before = file.resources();
        List<Resource> after = edited.resources();
        for (int i = 0; i < before.size(); i++) {
            Resource resource = before.get(i);
            if (after.size() != before.size()
                    || !after.get(i).tree().equals(expected.getOrDefault(resource, resource.tree()))) {
                throw shared(resource, "the fields that signing sets");
            }
        }
        return edited;
    }

    private ObjectNode expected(Resource resource, String pointer) {
        return expected.computeIfAbsent(resource, _ -> resource.tree().deepCopy())
                .withObject(pointer);
    }

    private static Mapping mapping(Resource resource, String pointer) {
        Optional<Syntax> found = Optional.of(resource.syntax);
        for (var rest = JsonPointer.compile(pointer); !rest.matches(); rest = rest.tail()) {
            String key = rest.getMatchingProperty();
            found = found.flatMap(parent -> entry(parent, key)).map(Entry::value);
        }
        if (found.orElse(null) instanceof Mapping mapping && !mapping.entries().isEmpty()) {
            return mapping;
        }
        throw shared(resource, pointer.substring(1).replace('/', '.'));
    }

    private static Optional<Entry> entry(Syntax parent, String key) {
        return parent instanceof Mapping mapping
                ? mapping.entries().stream()
                        .filter(entry -> entry.name().equals(key))
                        .findAny()
                : Optional.empty();
    }

    private static RefusedException shared(Resource resource, String what) {
        return Reason.INVALID_REQUEST
                .because("%s: can't edit this resource in place; write %s out in full, with no anchor or alias"
                        .formatted(resource.place(), what))
                .exception();
    }

    /** Quotes a plain scalar that not every tool reads as the text that it is, and gives that text. */
    private Optional<String> quote(Syntax value) {
        quoteTimes(value);
        if (value instanceof Scalar scalar && !scalar.value().isTextual() && !isNull(scalar)) {
            scalar.plain().ifPresent(typed -> replace(scalar, typed));
            return scalar.plain();
        }
        return Optional.empty();
    }

    /** To kubectl a time is text already, so quoting one changes nothing wherever else its anchor is used. */
    private void quoteTimes(Syntax value) {
        switch (value) {
            case Scalar scalar ->
                scalar.plain()
                        .filter(typed -> STARTS_AS_DATE.matcher(typed).lookingAt())
                        .ifPresent(typed -> replace(scalar, typed));
            case Alias alias -> quoteTimes(alias.target());
            case Sequence list -> list.items().forEach(this::quoteTimes);
            case Mapping mapping -> mapping.entries().forEach(entry -> quoteTimes(entry.value()));
        }
    }

    private void removeNulls(Mapping mapping) {
        List<Entry> entries = mapping.entries();
        int kept = entries.size();
        while (mapping.flow() && kept > 1 && isNull(entries.get(kept - 1).value())) {
            kept--;
        }
        if (kept < entries.size()) {
            splices.put(
                    new Span(
                            end(entries.get(kept - 1).value()),
                            end(entries.getLast().value())),
                    "");
        }
        for (int i = 0; i < kept; i++) {
            Entry entry = entries.get(i);
            if (isNull(entry.value()) && !mapping.flow()) {
                removeLine(entry);
            } else if (isNull(entry.value()) && i + 1 < kept) {
                splices.put(
                        new Span(entry.key().start(), entries.get(i + 1).key().start()), "");
            }
        }
    }

    /** A comment on the line stays. */
    private void removeLine(Entry entry) {
        int end = end(entry.value());
        String comment = text.substring(end, lineEnd(end)).stripLeading();
        splices.put(
                comment.isEmpty()
                        ? new Span(lineStart(entry.key().start()), text.indexOf('\n', end) + 1)
                        : new Span(entry.key().start(), lineEnd(end) - comment.length()),
                "");
    }

    private static boolean isNull(Syntax value) {
        return value instanceof Scalar scalar && scalar.value().isNull();
    }

    private void replace(Syntax old, String value) {
        var span = new Span(old.start(), end(old));
        String written = text.substring(span.start(), span.end());
        var anchor = ANCHOR.matcher(written);
        var header = BLOCK_HEADER_COMMENT.matcher(written);
        String before = written.isEmpty() ? " " : anchor.lookingAt() ? anchor.group() : "";
        splices.put(span, before + literal(value) + (header.lookingAt() ? header.group(1) : ""));
    }

    private void append(Mapping mapping, String key, String value) {
        int firstKey = mapping.entries().getFirst().key().start();
        int end = end(mapping.entries().getLast().value());
        String indent = text.substring(lineStart(firstKey), firstKey);
        if (mapping.flow()) {
            String separator = indent.isBlank() ? "," + newline + indent : ", ";
            splices.merge(new Span(end, end), separator + '"' + key + "\": " + literal(value), String::concat);
        } else {
            String line = newline + " ".repeat(indent.length()) + key + ": " + literal(value);
            splices.merge(new Span(lineEnd(end), lineEnd(end)), line, String::concat);
        }
    }

    /** A JSON string is a YAML string too, but single quotes keep a bundle legible. */
    private String literal(String value) {
        boolean legible = !file.startsAsJson() && value.contains("\"") && value.matches("[ -~—]*");
        return legible
                ? "'" + value.replace("'", "''") + "'"
                : TextNode.valueOf(value).toString();
    }

    /** Where a value's last character ends. The parser's own end of a block reaches to whatever follows it. */
    private int end(Syntax value) {
        if (value instanceof Mapping mapping && !mapping.flow()) {
            return end(mapping.entries().getLast().value());
        }
        if (value instanceof Sequence list && !list.flow()) {
            return end(list.items().getLast());
        }
        int end = value.end();
        while (end > value.start() && Character.isWhitespace(text.charAt(end - 1))) {
            end--;
        }
        return end;
    }

    private int lineStart(int offset) {
        return text.lastIndexOf('\n', offset - 1) + 1;
    }

    private int lineEnd(int offset) {
        int end = text.indexOf('\n', offset);
        return text.charAt(end - 1) == '\r' ? end - 1 : end;
    }
}
