package dev.paddock.cli.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;

/** Reads a resource's {@code status.conditions}. */
public final class Conditions {
    private Conditions() {}

    /** A missing node if the resource has no such condition, or its status is of an earlier generation. */
    public static JsonNode of(JsonNode resource, String type) {
        return resource.at("/status/conditions")
                .valueStream()
                .filter(condition -> condition.path("type").asText().equals(type))
                .filter(_ -> resource.at("/status/observedGeneration").equals(resource.at("/metadata/generation")))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    public static boolean isTrue(JsonNode resource, String type) {
        return of(resource, type).path("status").asText().equals("True");
    }
}
