package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;

/** The running JDK, cut down by jlink to what Paddock's programs use, and kept between builds. */
final class JavaRuntime {
    private static final String MODULES = "java.se,jdk.management,jdk.naming.dns,jdk.net,jdk.unsupported,jdk.zipfs,"
            + "jdk.httpserver,jdk.security.auth,jdk.jfr,jdk.charsets";

    private JavaRuntime() {}

    /** A folder that holds the runtime as {@code java}, and has room for its layer. */
    static Path cached() throws IOException {
        String home = System.getProperty("java.home");
        String key = String.join(" ", home, Runtime.version().toString(), MODULES);
        Path folder = Files.createDirectories(Path.of(
                Objects.requireNonNullElse(
                        System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache"),
                "paddock",
                "java-" + Digest.of(key.getBytes(UTF_8)).abbreviated()));
        try (var lockFile =
                        FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                var _ = lockFile.lock()) {
            if (!Files.exists(folder.resolve("java"))) {
                Path partial = Files.createTempDirectory(folder, "partial");
                link(partial.resolve("java"));
                Files.move(partial.resolve("java"), folder.resolve("java"));
                Files.delete(partial);
            }
        }
        return folder;
    }

    /** In a process of its own, because jlink writes to standard output whatever it is given. */
    private static void link(Path output) throws IOException {
        Path jlink = Path.of(System.getProperty("java.home"), "bin", "jlink");
        if (!Files.exists(jlink)) {
            throw Problem.of("there is no %s; use a full JDK", jlink);
        }
        Process process = new ProcessBuilder(
                        jlink.toString(),
                        "--add-modules",
                        MODULES,
                        "--no-header-files",
                        "--no-man-pages",
                        "--generate-cds-archive",
                        "--output",
                        output.toString())
                .redirectErrorStream(true)
                .start();
        String log = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw Problem.of("jlink failed: %s", log);
        }
    }
}
