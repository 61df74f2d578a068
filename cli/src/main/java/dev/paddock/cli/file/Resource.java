package dev.paddock.cli.file;

import com.fasterxml.jackson.databind.JsonNode;

/** One resource of a {@link ResourceFile}. */
public final class Resource {
    private final JsonNode tree;
    private final String place;
    final Syntax syntax;

    Resource(JsonNode tree, String place, Syntax syntax) {
        this.tree = tree;
        this.place = place;
        this.syntax = syntax;
    }

    /** What the API server would store. */
    public JsonNode tree() {
        return tree;
    }

    /** Where it starts, as {@code FILE:LINE}. */
    public String place() {
        return place;
    }

    /** Whether this is a resource of Paddock's, of that kind. */
    public boolean is(String kind) {
        return tree.path("kind").asText().equals(kind)
                && tree.path("apiVersion").asText("paddock.dev/").startsWith("paddock.dev/");
    }

    public String name() {
        return tree.at("/metadata/name").asText();
    }
}
