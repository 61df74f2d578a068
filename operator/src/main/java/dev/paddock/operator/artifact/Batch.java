package dev.paddock.operator.artifact;

import static dev.paddock.core.Reason.STORAGE_FULL;
import static java.util.Objects.requireNonNull;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/**
 * New artifacts of one Org, written one after another and made durable together. Whatever goes wrong with the volume is
 * {@code storage_full}. Close it once the ledger has recorded them.
 */
public final class Batch implements AutoCloseable {
    private final ArtifactStore store;
    private final String org;
    private final long limit;
    private final List<Draft> drafts = new ArrayList<>();
    private final Map<Digest, Path> finished = new HashMap<>();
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

    /** Makes the finished drafts durable under their hashes. Storing bytes again mends a damaged copy of them. */
    public void publish() {
        if (finished.isEmpty()) {
            return;
        }
        onVolume(() -> {
            store.sync(finished.values());
            var folders = new HashSet<Path>();
            for (var draft : finished.entrySet()) {
                Path target = store.path(org, draft.getKey());
                Path folder = requireNonNull(target.getParent());
                if (folders.add(folder) && !Files.isDirectory(folder)) {
                    Files.createDirectories(folder);
                    Path orgFolder = requireNonNull(folder.getParent());
                    Collections.addAll(folders, orgFolder, requireNonNull(orgFolder.getParent()));
                }
                Files.move(draft.getValue(), target, StandardCopyOption.ATOMIC_MOVE);
            }
            store.sync(folders);
            return folders;
        });
        finished.clear();
    }

    @Override
    public void close() {
        store.release(org, reserved);
        reserved = 0;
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
                    .because("an artifact could not be written to the operator's volume: " + e.getMessage())
                    .exception();
        }
    }
}
