package dev.paddock.image;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.util.Map;
import java.util.TreeMap;

/** What lies at a path of an image. Owners and times are left out, since they must not change the digest. */
sealed interface Node {
    Folder FOLDER = new Folder();

    /** Equal for two sets of nodes only if they make the same files. */
    static Map<String, String> fingerprint(Map<Path, Node> nodes) throws IOException {
        var described = new TreeMap<String, String>();
        for (var node : nodes.entrySet()) {
            described.put(
                    node.getKey().toString(),
                    switch (node.getValue()) {
                        case File file -> (file.executable() ? "program " : "file ") + file.hash();
                        case Link(Path target) -> "link " + target;
                        case Folder _ -> "folder";
                    });
        }
        return described;
    }

    /** {@code content} is a file on the builder's disk. */
    record File(Path content, boolean executable) implements Node {
        Digest hash() throws IOException {
            var hasher = Digest.hasher();
            Files.copy(content, new DigestOutputStream(OutputStream.nullOutputStream(), hasher));
            return Digest.of(hasher);
        }
    }

    record Link(Path target) implements Node {}

    record Folder() implements Node {}
}
