package dev.paddock.image;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Where a runner's programs come from: the builder's own disk, or a base image. */
record Origin(Tree tree, List<Path> searchPath, Optional<Path> condaPrefix, Optional<BaseImage> base) {
    static Origin ofThisMachine(Optional<Path> prefix, String pathVariable, Scratch scratch) throws IOException {
        Tree tree = Tree.ofThisMachine();
        var searchPath = new ArrayList<>(folders(pathVariable));
        if (prefix.isPresent() && !Files.isDirectory(prefix.get().resolve("bin"))) {
            throw Problem.of("%s has no folder bin; --from names the folder above it", prefix.get());
        }
        if (prefix.isPresent() && Files.exists(prefix.get().resolve("pyvenv.cfg"))) {
            throw Problem.of(
                    "%s is a virtual environment, whose packages would be left out; name its site-packages folder as"
                            + " pythonPackages in the profile",
                    prefix.get());
        }
        Optional<Path> conda = prefix.filter(CondaPrefix::isAt);
        if (conda.isPresent()) {
            tree.mount(CondaPrefix.MOUNT, new CondaPrefix(conda.get(), scratch));
            searchPath.addFirst(CondaPrefix.MOUNT.resolve("bin"));
        } else if (prefix.isPresent()) {
            searchPath.addFirst(prefix.get().toRealPath().resolve("bin"));
        }
        return new Origin(tree, searchPath, conda, Optional.empty());
    }

    static Origin of(BaseImage base) throws IOException {
        var tree = new Tree(base.files());
        if (tree.find(Layout.RUNTIME).isPresent()) {
            throw Problem.of("the base image has %s, which the runner needs for itself", Layout.RUNTIME);
        }
        return new Origin(tree, folders(base.pathVariable()), Optional.empty(), Optional.of(base));
    }

    /** The first file on the search path with this name. An absolute path stands for itself. */
    Optional<Tree.Found> lookUp(Path program) throws IOException {
        for (Path folder : program.isAbsolute() ? List.of(Tree.ROOT) : searchPath) {
            var found = tree.find(folder.resolve(program));
            if (found.isPresent() && found.get().node() instanceof Node.File file && file.executable()) {
                return found;
            }
        }
        return Optional.empty();
    }

    /** Where the builder can run a program that it found, unless that is in a base image. */
    Optional<Path> onDisk(Path program) {
        if (base.isPresent()) {
            return Optional.empty();
        }
        return condaPrefix
                .filter(_ -> program.startsWith(CondaPrefix.MOUNT))
                .map(prefix -> prefix.toAbsolutePath().resolve(CondaPrefix.MOUNT.relativize(program)))
                .or(() -> Optional.of(program));
    }

    String description() {
        return base.isPresent()
                ? "the base image"
                : condaPrefix.map(prefix -> prefix + "/bin or ").orElse("") + "the PATH";
    }

    private static List<Path> folders(String pathVariable) {
        return Arrays.stream(pathVariable.split(":"))
                .map(Path::of)
                .filter(Path::isAbsolute)
                .toList();
    }
}
