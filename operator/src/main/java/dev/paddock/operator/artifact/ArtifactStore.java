package dev.paddock.operator.artifact;

import static dev.paddock.core.Reason.NOT_FOUND;
import static dev.paddock.core.Reason.STORAGE_FULL;
import static dev.paddock.core.Reason.UPSTREAM_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.Digest;
import dev.paddock.core.RefusedException;
import dev.paddock.operator.ledger.OrgRecords;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** The bytes of artifacts. They may never take the space that the ledger needs. */
public final class ArtifactStore {
    private static final long MAX_LEDGER_RESERVE = 1L << 30;
    private static final int BLOCK = 64 << 10;
    private static final int REMOVED_TOGETHER = 200;

    private final Path drafts;
    private final FileStore volume;
    private final Shelf shelf;
    private final OrgRecords orgs;
    private final ConcurrentMap<String, Holdings> holdings = new ConcurrentHashMap<>();

    /** Keeps them under {@code root}. */
    public ArtifactStore(Path root, OrgRecords orgs) throws IOException {
        this(root, new Folder(root), orgs);
    }

    /** Keeps only drafts under {@code root}. */
    public ArtifactStore(Path root, Shelf shelf, OrgRecords orgs) throws IOException {
        this.shelf = shelf;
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

    /** To record what is found as a run's artifact, use {@link Batch#find}. */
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

    /** Removes the Org's artifacts that were stored by {@code cutoff} and that no run refers to. */
    public void removeUnused(String org, Instant cutoff) throws IOException {
        int removed;
        do {
            removed = remove(
                    org, orgs.unusedBlobs(org, cutoff, REMOVED_TOGETHER), free -> orgs.unusedBlobs(org, cutoff, free));
        } while (removed > 0);
    }

    /** Removes bytes that the ledger doesn't know, which a crash can leave behind. */
    public void removeStrays(String org, Predicate<Digest> among) throws IOException {
        try (Stream<Digest> stored = shelf.list(org)) {
            var groups = stored.filter(
                            hash -> among.test(hash) && find(org, hash).isEmpty())
                    .gather(Gatherers.windowFixed(REMOVED_TOGETHER))
                    .iterator();
            while (groups.hasNext()) {
                remove(org, groups.next(), free -> orgs.unrecordedBlobs(org, free));
            }
        }
    }

    /** {@code confirm} asks the ledger once more, when no batch can take the hashes up any longer. */
    private int remove(String org, List<Digest> candidates, UnaryOperator<List<Digest>> confirm) throws IOException {
        List<Digest> free = holdings(org).beginRemoval(candidates);
        if (free.isEmpty()) {
            return 0;
        }
        try {
            List<Digest> confirmed = confirm.apply(free);
            // The bytes first: what a crash leaves is then still on record, and goes the next time.
            shelf.delete(org, confirmed);
            orgs.dropBlobs(org, confirmed);
            return confirmed.size();
        } finally {
            holdings(org).endRemoval(free);
        }
    }

    private InputStream open(String org, Blob blob) {
        try {
            return shelf.open(org, blob)
                    .or(() -> orgs.blobContent(org, blob.hash())
                            .map(text -> new ByteArrayInputStream(text.getBytes(UTF_8))))
                    .orElseThrow(() -> damaged(blob));
        } catch (IOException e) {
            throw UPSTREAM_ERROR
                    .because("artifact %s could not be read: %s".formatted(blob.hash(), e.getMessage()))
                    .exception();
        }
    }

    private static RefusedException damaged(Blob blob) {
        return NOT_FOUND
                .because(
                        "the stored bytes of artifact %s are missing or damaged; upload the same bytes again to mend it"
                                .formatted(blob.hash()))
                .exception();
    }

    Shelf shelf() {
        return shelf;
    }

    Holdings holdings(String org) {
        return holdings.computeIfAbsent(org, _ -> new Holdings());
    }

    Path newDraft() {
        return drafts.resolve(UUID.randomUUID().toString());
    }

    /** Sets bytes aside until they are released, even if this then refuses as {@code storage_full}. */
    void reserve(String org, long limit, long bytes) throws IOException {
        if (holdings(org).reserve(bytes, () -> orgs.storedBytes(org)) > limit) {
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
}
