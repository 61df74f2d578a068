package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** The files of a base image: its layers, applied one over another as the OCI image specification says. */
final class BaseFiles implements Source {
    static final String WHITEOUT = ".wh.";
    private static final String OPAQUE = ".wh..wh..opq";

    /** Keyed by text, so that all that lies beneath a folder is one range. */
    private final NavigableMap<String, Node> nodes = new TreeMap<>(Map.of("/", Node.FOLDER));

    private final Set<Path> restricted = new HashSet<>();
    private final List<Map.Entry<Path, Node.File>> everyFile = new ArrayList<>();
    private final Tree tree = new Tree(this);

    void apply(Layer layer, Scratch scratch) throws IOException {
        // A layer's whiteouts hide what lies in lower layers only, wherever they stand in the archive.
        var entries = new LinkedHashMap<Path, Entry>();
        var hidden = new ArrayList<Path>();
        try (var file = new BufferedInputStream(
                        Files.newInputStream(layer.blob().file()), 1 << 16);
                var tar = new TarArchiveInputStream(
                        layer.isGzipped() ? new GZIPInputStream(file, 1 << 16) : file, UTF_8.name())) {
            for (var header = tar.getNextEntry(); header != null; header = tar.getNextEntry()) {
                Path path = Tree.ROOT.resolve(header.getName()).normalize();
                if (String.valueOf(path.getFileName()).startsWith(WHITEOUT)) {
                    hidden.add(path);
                } else if (!path.equals(Tree.ROOT) && !isSpecial(header)) {
                    Path content = scratch.newPath();
                    if (!header.isDirectory() && !header.isLink() && !header.isSymbolicLink()) {
                        Files.copy(tar, content);
                    }
                    entries.put(path, new Entry(header, content));
                }
            }
        }
        for (Path whiteout : hidden) {
            hide(tree.placeOf(whiteout));
        }
        for (var entry : entries.entrySet()) {
            put(tree.placeOf(entry.getKey()), entry.getValue());
        }
    }

    /** Those too that a later layer hides, since whoever pulls the image gets them. */
    List<Map.Entry<Path, Node.File>> everyFile() {
        return everyFile;
    }

    /** Whether only a file's owner or group may read it, or enter a folder. */
    boolean isRestricted(Path path) {
        return restricted.contains(path);
    }

    @Override
    public Optional<Node> node(Path path) {
        return Optional.ofNullable(nodes.get(Tree.ROOT.resolve(path).toString()));
    }

    @Override
    public List<Path> names(Path folder) {
        Path path = Tree.ROOT.resolve(folder);
        return beneath(path).keySet().stream()
                .map(Path::of)
                .filter(child -> child.getNameCount() == path.getNameCount() + 1)
                .map(Path::getFileName)
                .toList();
    }

    private record Entry(TarArchiveEntry header, Path content) {}

    private static boolean isSpecial(TarArchiveEntry header) {
        return header.isCharacterDevice() || header.isBlockDevice() || header.isFIFO();
    }

    private void hide(Path whiteout) {
        String name = String.valueOf(whiteout.getFileName());
        if (name.equals(OPAQUE)) {
            beneath(Tree.parent(whiteout)).clear();
        } else {
            Path path = whiteout.resolveSibling(name.substring(WHITEOUT.length()));
            beneath(path).clear();
            nodes.remove(path.toString());
        }
    }

    private void put(Path path, Entry entry) throws IOException {
        TarArchiveEntry header = entry.header();
        Node node;
        if (header.isDirectory()) {
            node = Node.FOLDER;
        } else if (header.isSymbolicLink()) {
            node = new Node.Link(Path.of(header.getLinkName()));
        } else if (header.isLink()) {
            node = nodes.get(
                    tree.placeOf(Tree.ROOT.resolve(header.getLinkName()).normalize())
                            .toString());
            if (node == null) {
                throw Problem.of("the base image is damaged: %s is a hard link to nothing", path);
            }
        } else {
            var file = new Node.File(entry.content(), (header.getMode() & 0111) != 0);
            everyFile.add(Map.entry(path, file));
            node = file;
        }
        if (!header.isDirectory()) {
            beneath(path).clear();
        }
        nodes.put(path.toString(), node);
        for (Path folder = path.getParent(); folder != null; folder = folder.getParent()) {
            nodes.putIfAbsent(folder.toString(), Node.FOLDER);
        }
        int needed = header.isDirectory() ? 01 : 04;
        if (!header.isSymbolicLink() && (header.getMode() & needed) == 0) {
            restricted.add(path);
        } else {
            restricted.remove(path);
        }
    }

    private NavigableMap<String, Node> beneath(Path folder) {
        String name = folder.equals(Tree.ROOT) ? "" : folder.toString();
        // '0' follows '/'.
        return nodes.subMap(name + "/", false, name + "0", false);
    }
}
