package dev.paddock.cli.verify;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** Where {@code paddock trusted-root} keeps what it fetched. */
final class Cache {
    @Option(
            names = "--cache-dir",
            paramLabel = "DIR",
            description = "Where the trusted root is kept. Default: paddock in XDG_CACHE_HOME, or in ~/.cache.")
    Path folder = standardFolder();

    Path trustedRoot() {
        return folder.resolve("trusted_root.json");
    }

    private static Path standardFolder() {
        String caches = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        return caches.isEmpty() ? Path.of(home, ".cache", "paddock") : Path.of(caches, "paddock");
    }
}
