package dev.paddock.cli.file;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.paddock.cli.file.Syntax.Alias;
import dev.paddock.cli.file.Syntax.Entry;
import dev.paddock.cli.file.Syntax.Fault;
import dev.paddock.cli.file.Syntax.Mapping;
import dev.paddock.cli.file.Syntax.Scalar;
import dev.paddock.cli.file.Syntax.Sequence;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.MappingStartEvent;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.events.SequenceStartEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;

/** Builds {@link Syntax} from SnakeYAML's events, which, unlike its nodes, tell where an alias stands. */
final class YamlSyntax {
    private final String text;
    private final Parser parser;
    private final int[] offsetOfCodePoint;
    private final Map<String, Syntax> anchors = new HashMap<>();

    private YamlSyntax(String text) {
        this.text = text;
        this.parser = new ParserImpl(new StreamReader(text), new LoaderOptions());
        this.offsetOfCodePoint = IntStream.rangeClosed(0, text.length())
                .filter(i -> i == text.length() || !Character.isLowSurrogate(text.charAt(i)))
                .toArray();
    }

    static List<Syntax> documents(String text) {
        return new YamlSyntax(text).documents();
    }

    private List<Syntax> documents() {
        var documents = new ArrayList<Syntax>();
        try {
            while (!parser.checkEvent(Event.ID.StreamEnd)) {
                if (parser.getEvent().is(Event.ID.DocumentStart)) {
                    anchors.clear();
                    documents.add(node(0));
                }
            }
        } catch (MarkedYAMLException e) {
            int offset = offset(e.getProblemMark());
            String hint = text.lastIndexOf('\u00a0', offset) < 0
                    ? ""
                    : "; the file has a no-break space (U+00A0) before this";
            throw new Fault(offset, "not YAML: " + e.getProblem() + hint);
        } catch (ReaderException e) {
            throw new Fault(
                    text.indexOf(e.getCodePoint()), "YAML can't hold the character U+%04X".formatted(e.getCodePoint()));
        } catch (YAMLException e) {
            throw new Fault(documents.isEmpty() ? 0 : documents.getLast().end(), "not YAML: " + e.getMessage());
        }
        return documents;
    }

    private Syntax node(int depth) {
        var event = (NodeEvent) parser.getEvent();
        int start = offset(event.getStartMark());
        if (depth > Syntax.MAX_DEPTH) {
            throw new Fault(start, "nested more than " + Syntax.MAX_DEPTH + " levels deep");
        }
        Syntax node = switch (event) {
            case AliasEvent alias -> alias(alias, start);
            case ScalarEvent scalar -> scalar(scalar, start);
            case MappingStartEvent mapping -> mapping(mapping.isFlow(), start, depth);
            default -> sequence(((SequenceStartEvent) event).isFlow(), start, depth);
        };
        if (event.getAnchor() != null && !(event instanceof AliasEvent)) {
            anchors.put(event.getAnchor(), node);
        }
        return node;
    }

    private Alias alias(AliasEvent event, int start) {
        Syntax target = anchors.get(event.getAnchor());
        if (target == null) {
            throw new Fault(start, "*" + event.getAnchor() + " has no complete anchor before it in its document");
        }
        return new Alias(target, start, offset(event.getEndMark()));
    }

    private Sequence sequence(boolean flow, int start, int depth) {
        var items = new ArrayList<Syntax>();
        while (!parser.checkEvent(Event.ID.SequenceEnd)) {
            items.add(node(depth + 1));
        }
        int end = offset(parser.getEvent().getEndMark());
        return new Sequence(items, flow, start, end);
    }

    private Mapping mapping(boolean flow, int start, int depth) {
        var entries = new ArrayList<Entry>();
        while (!parser.checkEvent(Event.ID.MappingEnd)) {
            Syntax key = node(depth + 1);
            if (!((key instanceof Alias alias ? alias.target() : key) instanceof Scalar name)
                    || name.value().isNull()) {
                throw new Fault(key.start(), "a key must be text; render templates first, and quote a { that is text");
            }
            entries.add(new Entry(name, node(depth + 1)));
        }
        int end = offset(parser.getEvent().getEndMark());
        return new Mapping(entries, flow, start, end);
    }

    private Scalar scalar(ScalarEvent event, int start) {
        boolean plain = event.isPlain() && event.getTag() == null;
        try {
            return new Scalar(
                    plain ? Scalars.resolve(event.getValue()) : tagged(event),
                    plain ? Optional.of(event.getValue()) : Optional.empty(),
                    start,
                    offset(event.getEndMark()));
        } catch (IllegalArgumentException e) {
            throw new Fault(start, String.valueOf(e.getMessage()));
        }
    }

    private static JsonNode tagged(ScalarEvent event) {
        return switch (String.valueOf(event.getTag()).replace("tag:yaml.org,2002:", "!!")) {
            case "!!int", "!!float", "!!bool", "!!null" -> Scalars.resolve(event.getValue());
            case "!!binary" ->
                TextNode.valueOf(new String(Base64.getMimeDecoder().decode(event.getValue()), StandardCharsets.UTF_8));
            default -> TextNode.valueOf(event.getValue());
        };
    }

    private int offset(Mark mark) {
        return offsetOfCodePoint[mark.getIndex()];
    }
}
