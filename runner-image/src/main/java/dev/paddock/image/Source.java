package dev.paddock.image;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Files that can be mounted in a {@link Tree}. Paths are relative to the mount, and no link lies on the way to one. */
interface Source {
    Optional<Node> node(Path path) throws IOException;

    /** The names in a folder. */
    List<Path> names(Path folder) throws IOException;
}
