package dev.paddock.image;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** A build's private folder. Its files are numbered, so no name from an archive or a profile ever reaches the disk. */
final class Scratch implements AutoCloseable {
    private final Path folder;
    private final Cache cache;
    private final AtomicLong files = new AtomicLong();

    Scratch(Cache shared) throws IOException {
        folder = Files.createTempDirectory("paddock-image");
        cache = isWritable(shared) ? shared : new Cache(Files.createDirectory(newPath()));
    }

    Path folder() {
        return folder;
    }

    /** The shared cache, or one for this build alone where the home folder is read-only. */
    Cache cache() {
        return cache;
    }

    Path newPath() {
        return folder.resolve(Long.toString(files.incrementAndGet()));
    }

    Node.File file(byte[] content) throws IOException {
        return new Node.File(Files.write(newPath(), content), false);
    }

    @Override
    public void close() throws IOException {
        Cache.delete(folder);
    }

    private static boolean isWritable(Cache cache) throws IOException {
        try {
            return Files.isWritable(Files.createDirectories(cache.folder()));
        } catch (FileSystemException _) {
            return false;
        }
    }
}
