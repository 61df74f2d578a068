package dev.paddock.image;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file as a registry knows it: by its hash. */
record Blob(Path file, Digest digest, long size) {
    static Blob of(Path file) throws IOException {
        return new Blob(file, new Node.File(file, false).hash(), Files.size(file));
    }

    ObjectNode descriptor(String mediaType) {
        return Json.object()
                .put("mediaType", mediaType)
                .put("digest", digest.toString())
                .put("size", size);
    }
}
