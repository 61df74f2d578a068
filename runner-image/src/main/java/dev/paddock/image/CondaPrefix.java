package dev.paddock.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A conda environment as if it had been installed at {@link #MOUNT}. Conda writes the environment's path into programs
 * and data when it installs them; this undoes that, so the image is the same wherever the environment lies.
 */
final class CondaPrefix implements Source {
    /** Short, because it must fit into the strings of a compiled program. */
    static final Path MOUNT = Path.of("/pkg");

    private final DiskFolder folder;
    private final List<Path> spellings;
    private final Scratch scratch;
    private final Set<Path> rewrittenByConda = new HashSet<>();
    private final Map<Path, Node> relocated = new HashMap<>();

    CondaPrefix(Path prefix, Scratch scratch) throws IOException {
        this.folder = new DiskFolder(prefix.toRealPath(), false);
        this.spellings = List.of(prefix.toRealPath(), prefix.toAbsolutePath().normalize());
        this.scratch = scratch;
        try (var records = Files.newDirectoryStream(prefix.resolve("conda-meta"), "*.json")) {
            for (Path record : records) {
                for (JsonNode file : Json.MAPPER.readTree(record.toFile()).at("/paths_data/paths")) {
                    if (file.has("sha256")
                            && file.has("sha256_in_prefix")
                            && !file.get("sha256").equals(file.get("sha256_in_prefix"))) {
                        rewrittenByConda.add(Path.of(file.path("_path").asText()));
                    }
                }
            }
        }
    }

    static boolean isAt(Path prefix) {
        return Files.isDirectory(prefix.resolve("conda-meta"));
    }

    @Override
    public Optional<Node> node(Path path) throws IOException {
        Optional<Node> node = folder.node(path);
        return switch (node.orElse(Node.FOLDER)) {
            case Node.Link(Path target) -> Optional.of(new Node.Link(inImage(target)));
            case Node.File file
            when rewrittenByConda.contains(path) -> {
                if (!relocated.containsKey(path)) {
                    relocated.put(path, relocate(file));
                }
                yield Optional.ofNullable(relocated.get(path));
            }
            case Node.File _, Node.Folder _ -> node;
        };
    }

    @Override
    public List<Path> names(Path path) throws IOException {
        return folder.names(path);
    }

    private Path inImage(Path target) {
        return spellings.stream()
                .filter(target::startsWith)
                .findFirst()
                .map(prefix -> MOUNT.resolve(prefix.relativize(target)))
                .orElse(target);
    }

    private Node relocate(Node.File file) throws IOException {
        String content = Files.readString(file.content(), ISO_8859_1);
        boolean binary = content.indexOf('\0') >= 0;
        for (Path spelling : spellings) {
            String prefix = new String(spelling.toString().getBytes(UTF_8), ISO_8859_1);
            if (content.contains(prefix)) {
                String moved = binary ? replaceInStrings(content, prefix) : content.replace(prefix, MOUNT.toString());
                return new Node.File(Files.writeString(scratch.newPath(), moved, ISO_8859_1), file.executable());
            }
        }
        if (binary) {
            throw Problem.of(
                    "%s was installed for another path, so the environment has been moved or copied; create it anew",
                    file.content());
        }
        return file;
    }

    /** Each string keeps its place and is padded with zero bytes, as conda does it. */
    private static String replaceInStrings(String content, String prefix) {
        if (prefix.length() < MOUNT.toString().length()) {
            throw Problem.of("the path %s is too short to be replaced; create the environment elsewhere", prefix);
        }
        var moved = new StringBuilder(content.length());
        for (int start = content.indexOf(prefix); start >= 0; start = content.indexOf(prefix, moved.length())) {
            int terminator = content.indexOf('\0', start);
            int end = terminator < 0 ? content.length() : terminator;
            moved.append(content, moved.length(), start);
            moved.append(content.substring(start, end).replace(prefix, MOUNT.toString()));
            moved.repeat('\0', end - moved.length());
        }
        return moved.append(content, moved.length(), content.length()).toString();
    }
}
