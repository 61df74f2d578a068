package dev.paddock.image;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** A build's private folder. Its files are numbered, so no name from an archive or a profile ever reaches the disk. */
final class Scratch implements AutoCloseable {
    private final Path folder;
    private final AtomicLong files = new AtomicLong();

    Scratch() throws IOException {
        folder = Files.createTempDirectory("paddock-image");
    }

    Path folder() {
        return folder;
    }

    Path newPath() {
        return folder.resolve(Long.toString(files.incrementAndGet()));
    }

    Node.File file(byte[] content) throws IOException {
        return new Node.File(Files.write(newPath(), content), false);
    }

    @Override
    public void close() throws IOException {
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
