package dev.paddock.operator.artifact;

import static dev.paddock.core.Reason.STORAGE_FULL;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * New artifacts of one Org, written one after another and made durable together. Whatever goes wrong with storage is
 * {@code storage_full}. Close it once the ledger has recorded them.
 */
public final class Batch implements AutoCloseable {
    private final ArtifactStore store;
    private final String org;
    private final long limit;
    private final List<Draft> drafts = new ArrayList<>();
    private final Map<Digest, Path> finished = new HashMap<>();
    private final List<Digest> pinned = new ArrayList<>();
    private long reserved;

    Batch(ArtifactStore store, String org, long limit) {
        this.store = store;
        this.org = org;
        this.limit = limit;
    }

    public Draft draft() {
        var draft = onVolume(() -> new Draft(store.newDraft()));
        drafts.add(draft);
        return draft;
    }

    public Blob add(byte[] bytes) {
        Draft draft = draft();
        draft.write(bytes, 0, bytes.length);
        return draft.finish();
    }

    /** An artifact that the Org already has. Retention leaves it alone until this batch is closed. */
    public Optional<Blob> find(Digest hash) {
        pin(hash);
        return store.find(org, hash);
    }

    private void pin(Digest hash) {
        store.holdings(org).pin(hash);
        pinned.add(hash);
    }

    /** Makes the finished drafts durable under their hashes. Storing bytes again mends a damaged copy of them. */
    public void publish() {
        if (finished.isEmpty()) {
            return;
        }
        finished.keySet().forEach(this::pin);
        onVolume(() -> {
            store.shelf().put(org, finished);
            return finished;
        });
        finished.clear();
    }

    @Override
    public void close() {
        store.holdings(org).release(reserved, pinned);
        reserved = 0;
        pinned.clear();
        finished.clear();
        for (Draft draft : drafts) {
            onVolume(() -> {
                draft.out.close();
                return Files.deleteIfExists(draft.file);
            });
        }
        drafts.clear();
    }

    /** An artifact whose hash isn't known yet. Closing it does nothing: {@link #finish} keeps it. */
    public final class Draft extends OutputStream {
        private final Path file;
        private final OutputStream out;
        private final MessageDigest hasher = Digest.hasher();
        private long size;

        private Draft(Path file) throws IOException {
            this.file = file;
            this.out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
        }

        @Override
        public void write(int b) {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            onVolume(() -> {
                reserved += length;
                store.reserve(org, limit, length);
                out.write(bytes, offset, length);
                return length;
            });
            hasher.update(bytes, offset, length);
            size += length;
        }

        public Blob finish() {
            var blob = new Blob(Digest.of(hasher), size);
            onVolume(() -> {
                out.close();
                return file;
            });
            finished.putIfAbsent(blob.hash(), file);
            return blob;
        }
    }

    private interface VolumeWork<T> {
        T run() throws IOException;
    }

    private static <T> T onVolume(VolumeWork<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw STORAGE_FULL
                    .because("an artifact could not be stored: " + e.getMessage())
                    .exception();
        }
    }
}
