package dev.paddock.image;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a library where the loader will look for it, in the order that ld.so(8) gives. */
final class Libraries {
    private static final Path CACHE = Path.of("/etc/ld.so.cache");

    private final Tree tree;
    private final Platform platform;
    private final List<Path> builtIn;
    private final List<Path> configured = new ArrayList<>();

    /** {@code cache} is the file without which the loader wouldn't look there. */
    record Library(Path path, Optional<Path> cache) {}

    Libraries(Tree tree, Platform platform) throws IOException {
        this.tree = tree;
        this.platform = platform;
        String triplet = platform.processor() + "-linux-gnu";
        this.builtIn = Stream.of("/lib/" + triplet, "/usr/lib/" + triplet, "/lib64", "/usr/lib64", "/lib", "/usr/lib")
                .map(Path::of)
                .toList();
        var files = new ArrayList<>(tree.children(Path.of("/etc/ld.so.conf.d")));
        files.add(Path.of("/etc/ld.so.conf"));
        for (Path file : files) {
            tree.lines(file).stream()
                    .filter(line -> line.startsWith("/"))
                    .forEach(line -> configured.add(Path.of(line.strip())));
        }
        // musl has no configuration, and looks here as well.
        configured.add(Path.of("/usr/local/lib"));
    }

    /** The folders of an RPATH or RUNPATH, for the file that states it. */
    static List<Path> expand(List<String> folders, Path file) {
        String origin = Tree.parent(file).toString();
        return folders.stream()
                .map(folder -> Path.of(folder.replace("${ORIGIN}", origin).replace("$ORIGIN", origin)))
                .filter(Path::isAbsolute)
                .toList();
    }

    Optional<Library> find(String name, List<Path> preferred) throws IOException {
        Optional<Path> path = first(name, preferred);
        if (path.isEmpty()) {
            path = first(name, builtIn);
        }
        return path.isPresent()
                ? Optional.of(new Library(path.get(), Optional.empty()))
                : first(name, configured).map(found -> new Library(found, Optional.of(CACHE)));
    }

    private Optional<Path> first(String name, List<Path> folders) throws IOException {
        for (Path folder : folders) {
            Path path = folder.resolve(name);
            Optional<Path> content = tree.content(path);
            if (content.isPresent()
                    && Elf.read(content.get(), path)
                            .filter(elf -> elf.runsOn(platform))
                            .isPresent()) {
                return Optional.of(path);
            }
        }
        return Optional.empty();
    }
}
