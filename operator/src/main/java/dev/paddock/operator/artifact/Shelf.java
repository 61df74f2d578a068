package dev.paddock.operator.artifact;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Where the bytes of artifacts are kept. */
public abstract sealed class Shelf permits Folder, Bucket {
    /** Makes these local files durable under their hashes, replacing what is there. It may move them. */
    abstract void put(String org, Map<Digest, Path> files) throws IOException;

    /** Empty if the bytes are missing, or are not of the blob's size. */
    abstract Optional<InputStream> open(String org, Blob blob) throws IOException;

    abstract void delete(String org, Collection<Digest> hashes) throws IOException;

    /** All that the Org has here. The caller closes the stream. */
    abstract Stream<Digest> list(String org) throws IOException;

    static String key(String org, Digest hash) {
        return org + "/" + hash.hex().substring(0, 2) + "/" + hash.hex();
    }

    /** Leaves out whatever someone else has put there. */
    static Stream<Digest> hashes(Stream<String> keys) {
        return keys.map(key -> key.substring(key.lastIndexOf('/') + 1))
                .filter(name -> name.matches("[0-9a-f]{64}"))
                .map(Digest::new);
    }
}
