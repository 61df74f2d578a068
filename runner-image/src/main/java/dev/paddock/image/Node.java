package dev.paddock.image;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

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

    /** {@code content} is a file on the builder's disk. It is hashed once. */
    final class File implements Node {
        private final Path content;
        private final boolean executable;
        private @Nullable Digest hash;

        File(Path content, boolean executable) {
            this.content = content;
            this.executable = executable;
        }

        Path content() {
            return content;
        }

        boolean executable() {
            return executable;
        }

        Digest hash() throws IOException {
            if (hash == null) {
                hash = copy(OutputStream.nullOutputStream());
            }
            return hash;
        }

        /** Writes the bytes that {@link #hash} stands for, since a profile and a cache key rest on it. */
        void writeTo(OutputStream out) throws IOException {
            Digest written = copy(out);
            if (hash != null && !hash.equals(written)) {
                throw Problem.of("%s changed during the build; build again", content);
            }
        }

        private Digest copy(OutputStream out) throws IOException {
            var hasher = Digest.hasher();
            Files.copy(content, new DigestOutputStream(out, hasher));
            return Digest.of(hasher);
        }
    }

    record Link(Path target) implements Node {}

    record Folder() implements Node {}
}
