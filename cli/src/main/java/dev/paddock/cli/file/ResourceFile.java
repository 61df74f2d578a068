package dev.paddock.cli.file;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.file.Syntax.Entry;
import dev.paddock.cli.file.Syntax.Fault;
import dev.paddock.cli.file.Syntax.Mapping;
import dev.paddock.cli.file.Syntax.Sequence;
import dev.paddock.core.Reason;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A YAML or JSON file of resources, read into the trees that kubectl would send and the API server would store. */
public final class ResourceFile {
    private static final Pattern STARTS_AS_JSON = Pattern.compile("\\s*+\\{\\s*+\"");

    private final Path path;
    private final String text;
    private final int[] lineEnds;
    private final List<Resource> resources = new ArrayList<>();

    /** Refuses text that kubectl would refuse or that tools read in different ways, naming the line. */
    public ResourceFile(Path path, String text) {
        this.path = path;
        // kubectl ends the last line too, which gives a block scalar there its line break.
        this.text = text.endsWith("\n") ? text : text + (text.contains("\r\n") ? "\r\n" : "\n");
        this.lineEnds = IntStream.range(0, text.length())
                .filter(i -> text.charAt(i) == '\n')
                .toArray();
        try {
            var trees = new Trees();
            documents().forEach(document -> add(document, trees.of(document)));
        } catch (Fault e) {
            throw Reason.INVALID_REQUEST
                    .because(place(e.offset) + ": " + e.getMessage())
                    .exception();
        }
    }

    public static ResourceFile read(Path path) throws IOException {
        return new ResourceFile(path, TextFile.read(path).text());
    }

    public Path path() {
        return path;
    }

    /** Every document that isn't empty, with the items of a {@code List} in place of it. */
    public List<Resource> resources() {
        return List.copyOf(resources);
    }

    /** Paddock's resources of one kind. */
    public List<Resource> resources(String kind) {
        return resources.stream().filter(resource -> resource.is(kind)).toList();
    }

    public String text() {
        return text;
    }

    boolean startsAsJson() {
        return STARTS_AS_JSON.matcher(text).lookingAt();
    }

    /** As for kubectl, what starts like JSON and isn't may still be YAML. */
    private List<Syntax> documents() {
        if (!startsAsJson()) {
            return YamlSyntax.documents(text);
        }
        try {
            return JsonSyntax.documents(text);
        } catch (Fault notJson) {
            try {
                return YamlSyntax.documents(text);
            } catch (Fault _) {
                throw notJson;
            }
        }
    }

    private void add(Syntax syntax, JsonNode tree) {
        if (tree.path("kind").asText().endsWith("List") && syntax instanceof Mapping list) {
            for (Entry entry : list.entries()) {
                if (entry.name().equals("items") && entry.value() instanceof Sequence sequence) {
                    List<Syntax> items = sequence.items();
                    for (int i = 0; i < items.size(); i++) {
                        add(items.get(i), tree.path("items").path(i));
                    }
                    return;
                }
            }
        }
        if (!tree.isNull()) {
            resources.add(new Resource(tree, place(syntax.start()), syntax));
        }
    }

    private String place(int offset) {
        int found = Arrays.binarySearch(lineEnds, offset);
        return path + ":" + (found < 0 ? -found : found + 1);
    }
}
