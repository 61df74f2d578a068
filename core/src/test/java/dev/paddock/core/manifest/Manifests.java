package dev.paddock.core.manifest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import java.time.Instant;

/** A manifest that works, for tests to change one thing about. */
final class Manifests {
    static final Digest POLICY = Json.hash(Json.object());
    static final Digest IMAGE = Digest.of(new byte[] {1});
    static final Instant CREATED = Instant.parse("2027-01-01T00:00:00Z");
    static final Instant EXPIRES = Instant.parse("2027-02-10T00:00:00Z");

    private Manifests() {}

    /** The changes are JSON fields, with single quotes for double ones. */
    static ObjectNode tree(String changes) {
        var tree = (ObjectNode) Json.read("""
                {"org": "acme", "name": "toolbox", "environment": "production", "runnerVersion": "1",
                 "image": "registry.example.com/runner@%s", "policyHash": "%s", "eventSchemaVersion": "v1",
                 "networkPolicy": "off", "maxRuntimeMs": 60000, "maxOutputBytes": 1024,
                 "createdAt": "%s", "expiresAt": "%s"}
                """.formatted(IMAGE, POLICY, CREATED, EXPIRES));
        return tree.setAll((ObjectNode) Json.read("{" + changes.replace('\'', '"') + "}"));
    }

    static Manifest with(String changes) {
        return Manifest.read(tree(changes));
    }
}
