package dev.paddock.operator.artifact;

import static java.util.Objects.requireNonNull;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Files on the operator's volume, at {@code ORG/ab/abcdef…}. */
final class Folder extends Shelf {
    private final Path root;
    /** Syncs in parallel share journal commits. */
    private final Workers syncs = new Workers("sync");

    Folder(Path root) {
        this.root = root;
    }

    @Override
    void put(String org, Map<Digest, Path> files) throws IOException {
        syncs.forEach(files.values(), Folder::sync);
        var folders = new HashSet<Path>();
        for (var file : files.entrySet()) {
            Path target = root.resolve(key(org, file.getKey()));
            Path folder = requireNonNull(target.getParent());
            if (folders.add(folder) && !Files.isDirectory(folder)) {
                Files.createDirectories(folder);
                Collections.addAll(folders, root.resolve(org), root);
            }
            Files.move(file.getValue(), target, StandardCopyOption.ATOMIC_MOVE);
        }
        syncs.forEach(folders, Folder::sync);
    }

    @Override
    Optional<InputStream> open(String org, Blob blob) throws IOException {
        Path file = root.resolve(key(org, blob.hash()));
        return Files.exists(file) && Files.size(file) == blob.size()
                ? Optional.of(Files.newInputStream(file))
                : Optional.empty();
    }

    @Override
    void delete(String org, Collection<Digest> hashes) throws IOException {
        for (Digest hash : hashes) {
            Files.deleteIfExists(root.resolve(key(org, hash)));
        }
    }

    @Override
    @SuppressWarnings("StreamResourceLeak") // the caller closes it
    Stream<Digest> list(String org) throws IOException {
        Path folder = root.resolve(org);
        return Files.isDirectory(folder) ? hashes(Files.walk(folder).map(Path::toString)) : Stream.empty();
    }

    private static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }
}
