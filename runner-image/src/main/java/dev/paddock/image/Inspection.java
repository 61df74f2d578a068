package dev.paddock.image;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;

/** What must hold of a runner's files before they become an image. */
final class Inspection {
    private static final int MAX_LISTED = 10;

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

    static void requireNoSecrets(NavigableMap<Path, Node> nodes, Packages packages, List<Digest> notSecret)
            throws IOException {
        var findings = new ArrayList<String>();
        for (var node : nodes.entrySet()) {
            Path path = node.getKey();
            if (!(node.getValue() instanceof Node.File file) || isCompiledFromOthers(path, nodes)) {
                continue;
            }
            // Distributions' crypto libraries carry published keys for their self-tests.
            if (packages.owner(path).isPresent() && Elf.isElf(file.content())) {
                continue;
            }
            Optional<String> kind = Secrets.in(path, file.content());
            if (kind.isPresent() && !notSecret.contains(file.hash())) {
                findings.add("%s seems to hold %s (%s)".formatted(path, kind.get(), file.hash()));
            }
        }
        if (!findings.isEmpty()) {
            throw Problem.of(
                    "a runner image must hold no secret, but %s%s. Remove or exclude each such file; if one is"
                            + " harmless, list its hash under notSecret in the profile",
                    String.join("; ", findings.subList(0, Math.min(findings.size(), MAX_LISTED))),
                    findings.size() > MAX_LISTED ? "; and " + (findings.size() - MAX_LISTED) + " more" : "");
        }
    }

    /** Compiled Python whose source is here, and is judged in its place. */
    private static boolean isCompiledFromOthers(Path path, NavigableMap<Path, Node> nodes) {
        String source = path.toString().replaceFirst("/__pycache__/([^/]+)\\.[\\w-]+\\.pyc$", "/$1.py");
        return !source.equals(path.toString()) && nodes.containsKey(Path.of(source));
    }
}
