package dev.paddock.e2e.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** What {@code .dev/env} exports, and the files of the checkout. */
public final class Env {

    private Env() {}

    public static String get(String name) {
        return Objects.requireNonNull(System.getenv(name), name + " is not set; run these tests with ./dev e2e");
    }

    /** A file of the checkout. Maven runs the tests in {@code e2e}. */
    public static Path file(String relative) {
        return Path.of("..", relative).toAbsolutePath().normalize();
    }

    /** A new folder that {@code mvn clean} removes. */
    public static Path scratch() {
        return Unchecked.call(() -> Files.createTempDirectory(Files.createDirectories(file("e2e/target/scratch")), ""));
    }
}
