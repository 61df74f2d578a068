package dev.paddock.operator.artifact;

import static dev.paddock.core.Reason.NOT_FOUND;
import static dev.paddock.core.Reason.STORAGE_FULL;

import dev.paddock.core.Digest;
import dev.paddock.core.RefusedException;
import dev.paddock.operator.ledger.OrgRecords;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Files on the operator's volume, at {@code ORG/ab/abcdef…}. They may never take the space that the ledger needs. */
public final class ArtifactStore {
    private static final long MAX_LEDGER_RESERVE = 1L << 30;
    private static final int BLOCK = 64 << 10;

    private final Path root;
    private final Path drafts;
    private final FileStore volume;
    private final OrgRecords orgs;
    private final ConcurrentMap<String, AtomicLong> unrecorded = new ConcurrentHashMap<>();
    /** Platform threads, since a sync blocks the thread that carries it. Syncs in parallel share journal commits. */
    private final ExecutorService syncs = Executors.newFixedThreadPool(
            8, Thread.ofPlatform().name("sync").daemon().factory());

    public ArtifactStore(Path root, OrgRecords orgs) throws IOException {
        this.root = root;
        this.orgs = orgs;
        // No Org's name starts with a dot.
        drafts = Files.createDirectories(root.resolve(".drafts"));
        volume = Files.getFileStore(root);
        try (Stream<Path> abandoned = Files.list(drafts)) {
            for (Path draft : abandoned.toList()) {
                Files.delete(draft);
            }
        }
    }

    /** Begins a set of new artifacts for an Org that may store {@code limit} bytes in all. */
    public Batch batch(String org, long limit) {
        return new Batch(this, org, limit);
    }

    public Optional<Blob> find(String org, Digest hash) {
        return orgs.blobSize(org, hash).map(size -> new Blob(hash, size));
    }

    /** Writes out the bytes. The last block is held back until the hash is right, so damage never passes for whole. */
    public void copy(String org, Blob blob, OutputStream out) throws IOException {
        MessageDigest hasher = Digest.hasher();
        try (InputStream in = new DigestInputStream(open(org, blob), hasher)) {
            byte[] held = in.readNBytes(BLOCK);
            for (byte[] next = in.readNBytes(BLOCK); next.length > 0; next = in.readNBytes(BLOCK)) {
                out.write(held);
                held = next;
            }
            if (!Digest.of(hasher).equals(blob.hash())) {
                throw damaged(blob);
            }
            out.write(held);
        }
    }

    private InputStream open(String org, Blob blob) throws IOException {
        Path file = path(org, blob.hash());
        if (!Files.exists(file) || Files.size(file) != blob.size()) {
            throw damaged(blob);
        }
        return Files.newInputStream(file);
    }

    private static RefusedException damaged(Blob blob) {
        return NOT_FOUND
                .because("the stored bytes of artifact %s are missing or damaged; restore the volume or store it again"
                        .formatted(blob.hash()))
                .exception();
    }

    Path path(String org, Digest hash) {
        return root.resolve(org).resolve(hash.hex().substring(0, 2)).resolve(hash.hex());
    }

    Path newDraft() {
        return drafts.resolve(UUID.randomUUID().toString());
    }

    /** Sets bytes aside until {@link #release}, or refuses as {@code storage_full}. */
    void reserve(String org, long limit, long bytes) throws IOException {
        long wanted = unrecorded(org).addAndGet(bytes);
        if (orgs.storedBytes(org) + wanted > limit) {
            throw STORAGE_FULL
                    .because(
                            "Org %s has used its %d bytes for artifacts; raise spec.limits.storage or set spec.retention"
                                    .formatted(org, limit))
                    .exception();
        }
        if (volume.getUsableSpace() - bytes < Math.min(MAX_LEDGER_RESERVE, volume.getTotalSpace() / 5)) {
            throw STORAGE_FULL
                    .because("the operator's volume has room left only for the ledger; enlarge it")
                    .exception();
        }
    }

    void release(String org, long bytes) {
        unrecorded(org).addAndGet(-bytes);
    }

    private AtomicLong unrecorded(String org) {
        return unrecorded.computeIfAbsent(org, _ -> new AtomicLong());
    }

    /** Makes files or folders durable. */
    void sync(Collection<Path> paths) throws IOException {
        List<Callable<Path>> tasks = paths.stream()
                .<Callable<Path>>map(path -> () -> {
                    try (FileChannel channel = FileChannel.open(path)) {
                        channel.force(true);
                    }
                    return path;
                })
                .toList();
        try {
            for (Future<Path> synced : syncs.invokeAll(tasks)) {
                synced.get();
            }
        } catch (ExecutionException e) {
            throw new IOException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        }
    }
}
