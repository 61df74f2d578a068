package dev.paddock.cli.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;

/** A folder that a run's artifacts go into. Whatever their paths, and whatever links it has, nothing lands outside. */
record OutputFolder(Path root, Progress progress) {

    static OutputFolder at(Path folder, Progress progress) throws IOException {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new IOException(folder + " is not a folder");
        }
        return new OutputFolder(Files.createDirectories(folder).toRealPath(), progress);
    }

    /** Of artifacts in the order of their making, those that no later one replaced. A file and a folder replace each other. */
    static List<JsonNode> latest(List<JsonNode> artifacts) {
        var byPath = new TreeMap<String, JsonNode>();
        for (JsonNode artifact : artifacts) {
            String path = artifact.path("path").asText();
            byPath.subMap(path + "/", path + (char) ('/' + 1)).clear();
            for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
                byPath.remove(path.substring(0, slash));
            }
            byPath.put(path, artifact);
        }
        return List.copyOf(byPath.values());
    }

    /** The file appears only once it is whole and has its hash. */
    void write(JsonNode artifact, InputStream bytes) throws IOException {
        String path = artifact.path("path").asText();
        Path target = place(path);
        Path draft = target.resolveSibling(".paddock-" + UUID.randomUUID());
        try {
            MessageDigest hasher = Digest.hasher();
            try (var out =
                    new DigestOutputStream(Files.newOutputStream(draft, StandardOpenOption.CREATE_NEW), hasher)) {
                progress.copy(
                        bytes, out, "fetching " + path, artifact.path("size").asLong());
            }
            if (!Digest.of(hasher).toString().equals(artifact.path("hash").asText())) {
                throw new IOException(Text.quoted(path) + " arrived damaged; fetch it again");
            }
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private Path place(String path) throws IOException {
        Path target = root.resolve(path);
        if (!target.startsWith(root)
                || target.equals(root)
                || !target.normalize().equals(target)) {
            throw new IOException("the artifact %s would lie outside %s".formatted(Text.quoted(path), root));
        }
        for (int depth = root.getNameCount() + 1; depth < target.getNameCount(); depth++) {
            Path folder = requireNonNull(target.getRoot()).resolve(target.subpath(0, depth));
            if (!Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
                Files.createDirectory(folder);
            } else if (!Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
                throw new IOException(
                        folder + " is a link or a file, so nothing is written beneath it; choose another --output-dir");
            }
        }
        return target;
    }
}
