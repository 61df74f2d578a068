package dev.paddock.image;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.Optional;

/**
 * A folder, or a single file, on the builder's disk. In a {@code sealed} one no link may lead outside, so that a folder
 * from someone else can't draw the builder's own files into the image.
 */
record DiskFolder(Path root, boolean sealed) implements Source {
    @Override
    public Optional<Node> node(Path path) throws IOException {
        Path file = root.resolve(path);
        if (file.toString().contains("\uFFFD")) {
            throw Problem.of("the name of %s isn't UTF-8; rename it, or build with LC_ALL=C.UTF-8", file);
        }
        if (!Files.exists(file, NOFOLLOW_LINKS)) {
            return Optional.empty();
        }
        var attributes = Files.readAttributes(file, PosixFileAttributes.class, NOFOLLOW_LINKS);
        if (attributes.isSymbolicLink()) {
            return Optional.of(new Node.Link(sealed ? targetInside(file) : Files.readSymbolicLink(file)));
        }
        if (attributes.isOther()) {
            throw Problem.of("%s is a device, pipe or socket, which an image can't hold; exclude it", file);
        }
        return Optional.of(
                attributes.isDirectory()
                        ? Node.FOLDER
                        : new Node.File(file, attributes.permissions().contains(PosixFilePermission.OWNER_EXECUTE)));
    }

    @Override
    public List<Path> names(Path folder) throws IOException {
        try (var files = Files.list(root.resolve(folder))) {
            return files.map(Path::getFileName).toList();
        }
    }

    private Path targetInside(Path link) throws IOException {
        if (!Files.exists(link) || !link.toRealPath().startsWith(root)) {
            throw Problem.of("%s links to something outside %s, or to nothing; replace it with a copy", link, root);
        }
        Path target = Tree.parent(link).relativize(link.toRealPath());
        return target.toString().isEmpty() ? Path.of(".") : target;
    }
}
