package dev.paddock.image;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Everything that one program needs: the files to put into the image, and which of them it may read or execute. */
final class Closure {
    private final Tree tree;
    private final Platform platform;
    private final Libraries libraries;
    private final List<PathMatcher> excluded = new ArrayList<>();
    private final NavigableMap<Path, Node> nodes = new TreeMap<>();
    private final NavigableSet<Path> readable = new TreeSet<>();
    private final NavigableSet<Path> executable = new TreeSet<>();
    private final Set<Path> visited = new HashSet<>();
    private final Set<String> fileNames = new HashSet<>();
    private final NavigableSet<Path> linked = new TreeSet<>();
    private final Queue<Unlinked> unlinked = new ArrayDeque<>();
    private List<Path> programRpath = List.of();

    /** {@code inherited} is the RPATH of the files that load it. */
    private record Unlinked(Path path, Elf elf, List<Path> inherited) {}

    Closure(Tree tree, Platform platform) throws IOException {
        this.tree = tree;
        this.platform = platform;
        this.libraries = new Libraries(tree, platform);
    }

    /** Leaves out of folders whatever matches: a glob on the whole path, or on its end if it is relative. */
    void exclude(String glob) {
        excluded.add(matcher(glob));
    }

    static PathMatcher matcher(String glob) {
        String trimmed = glob.replaceFirst("/+$", "");
        return FileSystems.getDefault().getPathMatcher("glob:" + (glob.startsWith("/") ? trimmed : "**/" + trimmed));
    }

    /** Takes a file, or a folder with all that is in it. Answers whether it exists. */
    boolean read(Path path) throws IOException {
        return take(path, readable, programRpath);
    }

    boolean execute(Path path) throws IOException {
        return take(path, executable, programRpath);
    }

    /** Takes the libraries of a file that the program unpacks and loads by itself. */
    void loads(Path name, Elf elf) {
        unlinked.add(new Unlinked(name, elf, programRpath));
    }

    /** Takes a library that is opened by name at run time, if there is one. */
    void optionalLibrary(String name) throws IOException {
        var library = libraries.find(name, programRpath);
        if (library.isPresent()) {
            read(library.get().path());
        }
    }

    /** Takes the loader and the libraries of everything taken so far, and theirs in turn. */
    void link() throws IOException {
        while (!unlinked.isEmpty()) {
            link(unlinked.remove());
        }
    }

    void add(Path path, Node node) {
        nodes.put(path, node);
        readable.add(path);
    }

    NavigableMap<Path, Node> nodes() {
        return nodes;
    }

    /** The real paths of the libraries that {@link #link} has found. */
    List<Path> linked() {
        return List.copyOf(linked);
    }

    List<Path> readable() {
        return outermost(readable);
    }

    List<Path> executable() {
        return outermost(executable);
    }

    private boolean take(Path path, Set<Path> rights, List<Path> inherited) throws IOException {
        Optional<Tree.Found> found = tree.find(path);
        if (found.isEmpty()) {
            return false;
        }
        Path real = found.get().path();
        nodes.putAll(found.get().way());
        nodes.putIfAbsent(real, found.get().node());
        rights.add(real);
        fileNames.add(String.valueOf(path.getFileName()));
        if (!visited.add(real)) {
            return true;
        }
        if (found.get().node() instanceof Node.File file) {
            Elf.read(file.content(), real).ifPresent(elf -> {
                // A library's $ORIGIN is the folder in which it was found, but a program's is where it really lies.
                unlinked.add(new Unlinked(elf.loader().isPresent() ? real : path, elf, inherited));
                if (visited.size() == 1) {
                    programRpath = Libraries.expand(elf.rpath(), real);
                }
            });
        } else {
            for (Path child : tree.children(real)) {
                if (excluded.stream().noneMatch(glob -> glob.matches(child))) {
                    take(child, rights, inherited);
                }
            }
        }
        return true;
    }

    private void link(Unlinked file) throws IOException {
        Elf elf = file.elf();
        if (!elf.runsOn(platform)) {
            throw Problem.of(
                    "%s is not built for linux/%s; install it for that platform, or exclude it", file.path(), platform);
        }
        if (elf.loader().isPresent() && !execute(elf.loader().get())) {
            throw Problem.of(
                    "%s needs the loader %s, which isn't there",
                    file.path(), elf.loader().get());
        }
        List<Path> rpath = Stream.concat(Libraries.expand(elf.rpath(), file.path()).stream(), file.inherited().stream())
                .distinct()
                .toList();
        List<Path> preferred = elf.runpath().isEmpty() ? rpath : Libraries.expand(elf.runpath(), file.path());
        for (String name : elf.needed()) {
            var library = libraries.find(name, preferred);
            if (library.isPresent()) {
                take(library.get().path(), readable, rpath);
                linked.add(tree.find(library.get().path()).orElseThrow().path());
                if (library.get().cache().isPresent()) {
                    read(library.get().cache().get());
                }
            } else if (!fileNames.contains(name)) {
                // A library that came with the program's own folders is one that the program loads first.
                throw Problem.of(
                        "%s needs the library %s, which isn't there; install it, or exclude the file that needs it",
                        file.path(), name);
            }
        }
    }

    private static List<Path> outermost(NavigableSet<Path> paths) {
        return paths.stream()
                .filter(path -> Stream.iterate(Tree.parent(path), folder -> !folder.equals(Tree.ROOT), Tree::parent)
                        .noneMatch(paths::contains))
                .toList();
    }
}
