package dev.paddock.cli.run;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.function.Consumer;

/** Copies a stream, and says how far it is every few seconds. */
record Progress(Consumer<String> remarks) {
    private static final long FIRST_NANOS = Duration.ofSeconds(1).toNanos();
    private static final long EVERY_NANOS = Duration.ofSeconds(3).toNanos();

    void copy(InputStream in, OutputStream out, String what, long size) throws IOException {
        byte[] block = new byte[64 << 10];
        long done = 0;
        long due = System.nanoTime() + FIRST_NANOS;
        for (int read = in.read(block); read >= 0; read = in.read(block)) {
            out.write(block, 0, read);
            done += read;
            if (System.nanoTime() - due > 0) {
                remarks.accept("%s: %d of %d MiB".formatted(what, done >> 20, size >> 20));
                due = System.nanoTime() + EVERY_NANOS;
            }
        }
    }
}
