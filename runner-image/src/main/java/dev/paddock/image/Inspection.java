package dev.paddock.image;

import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;

/** What must hold of a runner's files before they become an image. */
final class Inspection {
    private Inspection() {}

    /** The loader runs whatever a child can read, so one program's rights must not reach another. */
    static void requireSeparate(List<Program> programs) {
        for (Program program : programs) {
            for (Path right : program.rights()) {
                if (Layout.SHELL.startsWith(right)) {
                    throw Problem.of("%s may not read %s, which holds the shell", program.name(), right);
                }
                for (Program other : programs) {
                    if (!other.path().equals(program.path()) && other.path().startsWith(right)) {
                        throw Problem.of(
                                "%s reaches %s through %s, so a manifest that allows only the first would allow both;"
                                        + " list narrower paths",
                                program.name(), other.name(), right);
                    }
                }
            }
        }
    }

    /** A runner's UID is not known in advance, and its volumes hide what lies beneath them. */
    static void requireUsable(NavigableMap<Path, Node> nodes, Origin origin) {
        nodes.forEach((path, node) -> {
            if (node instanceof Node.File && Layout.touchesMount(path)) {
                throw Problem.of("%s lies where the pod mounts files of its own; install it elsewhere", path);
            }
            if (origin.tree().isOfRoot(path)
                    && origin.base()
                            .filter(base -> base.files().isRestricted(path))
                            .isPresent()) {
                throw Problem.of("only its owner may read %s in the base image, but a runner has any UID", path);
            }
        });
    }
}
