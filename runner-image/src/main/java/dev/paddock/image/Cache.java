package dev.paddock.image;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Results of slow steps, kept between builds under the hash of all that went into them. Builds may share it. */
public record Cache(Path folder) {
    static final Duration UNUSED_LIMIT = Duration.ofDays(7);

    /** A step's code is one of its inputs: raise this when a step gives another result for the same key. */
    private static final int FORMAT = 1;

    interface Step {
        void writeInto(Path folder) throws IOException;
    }

    /** Honours {@code XDG_CACHE_HOME}. */
    public static Cache of(Map<String, String> environment) {
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        String caches = environment.getOrDefault("XDG_CACHE_HOME", "");
        return new Cache(Path.of(caches.isEmpty() ? home + "/.cache" : caches, "paddock", "images"));
    }

    /** The folder that the step filled, now or in an earlier build. {@code key} is anything that has a JSON form. */
    Path result(Object key, Step step) throws IOException {
        Path entry = folder.resolve(Digest.of(Json.bytes(List.of(FORMAT, key))).hex());
        if (!Files.isDirectory(entry)) {
            prune();
            Path partial = Files.createTempDirectory(folder, "partial");
            try {
                step.writeInto(partial);
                publish(partial, entry);
            } finally {
                delete(partial);
            }
        }
        return Files.setLastModifiedTime(entry, FileTime.from(Instant.now()));
    }

    private static void publish(Path partial, Path entry) throws IOException {
        try {
            Files.move(partial, entry, StandardCopyOption.ATOMIC_MOVE);
        } catch (FileSystemException e) {
            if (!Files.isDirectory(entry)) { // else another build was first
                throw e;
            }
        }
    }

    private void prune() throws IOException {
        Instant limit = Instant.now().minus(UNUSED_LIMIT);
        try (var entries = Files.newDirectoryStream(folder)) {
            for (Path entry : entries) {
                try {
                    if (Files.getLastModifiedTime(entry).toInstant().isBefore(limit)) {
                        // Renamed first, so that an interruption leaves no half of an entry under its name.
                        Path unused = folder.resolve("unused" + System.nanoTime());
                        delete(Files.move(entry, unused, StandardCopyOption.ATOMIC_MOVE));
                    }
                } catch (NoSuchFileException _) {
                    // Another build removed it.
                }
            }
        }
    }

    static void delete(Path tree) throws IOException {
        if (Files.exists(tree)) {
            MoreFiles.deleteRecursively(tree, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
