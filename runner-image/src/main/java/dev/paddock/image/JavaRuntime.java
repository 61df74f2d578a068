package dev.paddock.image;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The running JDK, cut down by jlink to what Paddock's programs use, with an archive of its classes for a quick start. */
final class JavaRuntime {
    /** The archive serves only a JVM with the same layout of objects. */
    static final String OBJECT_LAYOUT = "-XX:+UseCompactObjectHeaders";

    private static final String MODULES = "java.se,jdk.management,jdk.naming.dns,jdk.net,jdk.unsupported,jdk.zipfs,"
            + "jdk.httpserver,jdk.security.auth,jdk.jfr,jdk.charsets";

    private JavaRuntime() {}

    static Path linked(Cache cache) throws IOException {
        Path jlink = Path.of(System.getProperty("java.home"), "bin", "jlink");
        if (!Files.exists(jlink)) {
            throw Problem.of("there is no %s; use a full JDK", jlink);
        }
        var key = List.of(jlink.toString(), Runtime.version().toString(), MODULES, OBJECT_LAYOUT);
        return cache.result(key, folder -> link(jlink, folder.resolve("java"))).resolve("java");
    }

    private static void link(Path jlink, Path output) throws IOException {
        Tool.run(new ProcessBuilder(
                jlink.toString(),
                "--add-modules",
                MODULES,
                "--no-header-files",
                "--no-man-pages",
                "--output=" + output));
        Tool.run(new ProcessBuilder(output + "/bin/java", "-Xshare:dump", "-Xmx256m", "-XX:+UseG1GC", OBJECT_LAYOUT));
    }
}
