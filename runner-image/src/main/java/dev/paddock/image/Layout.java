package dev.paddock.image;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The fixed paths of a runner image. docs/channel.md tells what the shell expects of them. */
final class Layout {
    static final Path RUNTIME = Path.of("/runtime");
    static final Path SHELL = RUNTIME.resolve("paddock-shell");
    static final Path PROFILE = RUNTIME.resolve("profile.json");
    static final Path SBOM = RUNTIME.resolve("sbom.cdx.json");
    static final Path BIN = RUNTIME.resolve("bin");
    static final Path HOME = RUNTIME.resolve("home");
    static final Path PYTHON_PACKAGES = RUNTIME.resolve("python");
    static final List<Path> MOUNT_POINTS =
            List.of(Path.of("/workspace"), Path.of("/run/paddock"), Path.of("/run/browser"));

    private Layout() {}

    /** Whether the pod mounts something over this path, or beneath it. A right to it would reach that too. */
    static boolean touchesMount(Path path) {
        return Stream.concat(
                        MOUNT_POINTS.stream(),
                        Stream.of("/proc", "/sys", "/dev").map(Path::of))
                .anyMatch(mount -> path.startsWith(mount) || mount.startsWith(path));
    }
}
