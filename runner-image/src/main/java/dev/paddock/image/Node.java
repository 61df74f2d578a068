package dev.paddock.image;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;

/** What lies at a path of an image. Owners and times are left out, since they must not change the digest. */
sealed interface Node {
    Folder FOLDER = new Folder();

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
