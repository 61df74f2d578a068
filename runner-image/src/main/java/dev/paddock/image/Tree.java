package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/** The files that an image may take, at the paths that they will have in it. Links resolve as they will there. */
final class Tree {
    static final Path ROOT = Path.of("/");

    /** The kernel's limit. */
    private static final int MAX_LINKS = 40;

    private final NavigableMap<Path, Source> mounts = new TreeMap<>();

    /** Where a path leads, and the links and folders that it passes. */
    record Found(Path path, Node node, Map<Path, Node> way) {}

    Tree(Source root) {
        mounts.put(ROOT, root);
    }

    static Tree ofThisMachine() {
        return new Tree(new DiskFolder(ROOT, false));
    }

    /** The folder that holds a path. As in the kernel, the root's is itself. */
    static Path parent(Path path) {
        return Objects.requireNonNullElse(path.getParent(), ROOT);
    }

    /** Shows a source at a path, in place of what lies there. Answers with that path, its links resolved. */
    Path mount(Path path, Source source) throws IOException {
        Path place = placeOf(path);
        mounts.put(place, source);
        return place;
    }

    /** Where a new file at this path would really lie. */
    Path placeOf(Path path) throws IOException {
        if (path.equals(ROOT)) {
            return ROOT;
        }
        Optional<Found> folder = find(parent(path));
        if (folder.isPresent() && !(folder.get().node() instanceof Node.Folder)) {
            throw Problem.of("nothing can be put at %s, since %s is a file", path, parent(path));
        }
        return (folder.isPresent() ? folder.get().path() : placeOf(parent(path))).resolve(path.getFileName());
    }

    /** Whether a path without links comes from the root's own source. */
    boolean isOfRoot(Path path) {
        return mountOf(path).getKey().equals(ROOT);
    }

    Optional<Found> find(Path path) throws IOException {
        var way = new TreeMap<Path, Node>();
        var rest = new ArrayDeque<>(Lists.newArrayList(path));
        Path here = ROOT;
        Node node = Node.FOLDER;
        for (int links = 0; !rest.isEmpty(); ) {
            Path next = here.resolve(rest.pop()).normalize();
            Optional<Node> found = node instanceof Node.Folder ? node(next) : Optional.empty();
            if (found.isEmpty() || links > MAX_LINKS) {
                return Optional.empty();
            }
            if (!(found.get() instanceof Node.File)) {
                way.put(next, found.get());
            }
            if (found.get() instanceof Node.Link(Path target)) {
                links++;
                Lists.newArrayList(target).reversed().forEach(rest::push);
                here = target.isAbsolute() ? ROOT : here;
            } else {
                here = next;
                node = found.get();
            }
        }
        return Optional.of(new Found(here, node, way));
    }

    /** The content of the file that a path leads to. */
    Optional<Path> content(Path path) throws IOException {
        return find(path).map(found -> found.node() instanceof Node.File file ? file.content() : null);
    }

    /** A file's lines; none if it isn't there. */
    List<String> lines(Path path) throws IOException {
        Optional<Path> content = content(path);
        return content.isEmpty()
                ? List.of()
                : new String(Files.readAllBytes(content.get()), UTF_8).lines().toList();
    }

    /** What lies in the folder that a path leads to, in order; nothing if there is no such folder. */
    List<Path> children(Path path) throws IOException {
        Optional<Found> found = find(path).filter(folder -> folder.node() instanceof Node.Folder);
        if (found.isEmpty()) {
            return List.of();
        }
        Path folder = found.get().path();
        var mount = mountOf(folder);
        Path inside = mount.getKey().relativize(folder);
        var children = new TreeSet<Path>();
        if (mount.getValue().node(inside).isPresent()) {
            mount.getValue().names(inside).forEach(name -> children.add(folder.resolve(name)));
        }
        for (Path place : mounts.keySet()) {
            if (place.startsWith(folder) && !place.equals(folder)) {
                children.add(folder.resolve(place.getName(folder.getNameCount())));
            }
        }
        return List.copyOf(children);
    }

    private Optional<Node> node(Path path) throws IOException {
        var mount = mountOf(path);
        return mount.getValue()
                .node(mount.getKey().relativize(path))
                .or(() -> mounts.keySet().stream()
                        .filter(place -> place.startsWith(path))
                        .findAny()
                        .map(_ -> Node.FOLDER));
    }

    private Map.Entry<Path, Source> mountOf(Path path) {
        return mounts.descendingMap().entrySet().stream()
                .filter(mount -> path.startsWith(mount.getKey()))
                .findFirst()
                .orElseThrow();
    }
}
