package dev.paddock.operator.ledger;

import dev.paddock.core.Digest;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** What the ledger keeps for an Org apart from its runs: who owns the data, its size, and the newest manifests. */
@Singleton
public final class OrgRecords {
    /** The Org resource that owns the data under a name. */
    public record Owner(String uid, String namespace) {}

    private static final String UNUSED = """
            org = ? and stored_at <= ?
                and not exists (select 1 from artifacts where artifacts.org = blobs.org and artifacts.hash = blobs.hash)""";

    private final Database database;
    private final Clock clock;

    public OrgRecords(Database database, Clock clock) {
        this.database = database;
        this.clock = clock;
    }

    public Optional<Owner> owner(String org) {
        return database.read(
                org,
                handle -> handle.select("select uid, namespace from orgs where org = ?", org)
                        .map((row, _) -> new Owner(row.getString(1), row.getString(2)))
                        .findOne());
    }

    /** Makes {@code owner} the owner, unless an earlier Org left data under the name and {@code adopt} is false. */
    public boolean take(String org, Owner owner, boolean adopt) {
        return owner(org).filter(owner::equals).isPresent()
                || database.write(org, handle -> handle.execute("""
                                insert into orgs (org, uid, namespace, stored_bytes) values (?, ?, ?, 0)
                                on conflict (org) do update set uid = excluded.uid, namespace = excluded.namespace
                                where ? or not (exists (select 1 from runs where runs.org = orgs.org)
                                    or exists (select 1 from blobs where blobs.org = orgs.org))""", org, owner.uid(), owner.namespace(), adopt) == 1);
    }

    /** Every name under which an Org has been seen. */
    public List<String> names() {
        return database.readDirectory(handle -> handle.select("select org from orgs order by org")
                .mapTo(String.class)
                .list());
    }

    /** Those of the Org's artifacts that no run refers to and that were stored by {@code cutoff}, oldest first. */
    public List<Digest> unusedBlobs(String org, Instant cutoff, int limit) {
        return database.read(
                org,
                handle -> handle.select(
                                "select hash from blobs where " + UNUSED + " order by stored_at, hash limit ?",
                                org,
                                cutoff.toEpochMilli(),
                                limit)
                        .map((row, _) -> Digest.parse(row.getString(1)))
                        .list());
    }

    /** Those of the hashes that are still unused. Asked as a write, which a replaced operator can't make. */
    public List<Digest> unusedBlobs(String org, Instant cutoff, Collection<Digest> hashes) {
        return database.write(
                org,
                handle -> hashes.stream()
                        .filter(hash -> handle.select(
                                        "select 1 from blobs where " + UNUSED + " and hash = ?",
                                        org,
                                        cutoff.toEpochMilli(),
                                        hash.toString())
                                .mapTo(Integer.class)
                                .findOne()
                                .isPresent())
                        .toList());
    }

    /** Drops the records of bytes that are gone. */
    public void dropBlobs(String org, Collection<Digest> hashes) {
        database.write(org, handle -> {
            long bytes = 0;
            for (Digest hash : hashes) {
                bytes += handle.select(
                                "delete from blobs where org = ? and hash = ? returning size", org, hash.toString())
                        .mapTo(Long.class)
                        .findOne()
                        .orElse(0L);
            }
            return handle.execute("update orgs set stored_bytes = stored_bytes - ? where org = ?", bytes, org);
        });
    }

    /** Those of the hashes that the Org has no record of. Asked as a write, which a replaced operator can't make. */
    public List<Digest> unrecordedBlobs(String org, Collection<Digest> hashes) {
        return database.write(
                org,
                handle -> hashes.stream()
                        .filter(hash -> blobSize(handle, org, hash).isEmpty())
                        .toList());
    }

    /** The latest {@code createdAt} that was accepted under a manifest's name. */
    public Instant newestManifest(String org, String name) {
        return database.read(org, handle -> newestManifest(handle, org, name));
    }

    public void acceptManifest(String org, String name, Instant createdAt) {
        database.write(
                org,
                handle -> createdAt.isAfter(newestManifest(handle, org, name))
                        ? handle.execute("""
                        insert into manifests (org, name, created_at) values (?, ?, ?)
                        on conflict (org, name) do update set created_at = excluded.created_at""", org, name, createdAt.toString())
                        : 0);
    }

    public long storedBytes(String org) {
        return database.read(
                org,
                handle -> handle.select("select stored_bytes from orgs where org = ?", org)
                        .mapTo(Long.class)
                        .findOne()
                        .orElse(0L));
    }

    /** The size of the Org's artifact with this hash, if it has one. */
    public Optional<Long> blobSize(String org, Digest hash) {
        return database.read(org, handle -> blobSize(handle, org, hash));
    }

    static Optional<Long> blobSize(Handle handle, String org, Digest hash) {
        return handle.select("select size from blobs where org = ? and hash = ?", org, hash.toString())
                .mapTo(Long.class)
                .findOne();
    }

    /** The bytes of an artifact that the ledger holds itself. */
    public Optional<String> blobContent(String org, Digest hash) {
        return database.read(
                org,
                handle -> handle.select(
                                "select content from blobs where org = ? and hash = ? and content is not null",
                                org,
                                hash.toString())
                        .mapTo(String.class)
                        .findOne());
    }

    /** Records bytes that are durable but belong to no run. Their retention starts anew. */
    public void addBlob(String org, Digest hash, long size) {
        Instant now = clock.instant();
        database.write(
                org,
                handle -> addBlob(handle, org, hash, size, null, now)
                        || handle.execute(
                                        "update blobs set stored_at = ? where org = ? and hash = ?",
                                        now.toEpochMilli(),
                                        org,
                                        hash.toString())
                                > 0);
    }

    static boolean addBlob(Handle handle, String org, Digest hash, long size, @Nullable String content, Instant now) {
        boolean added = handle.execute(
                        "insert into blobs (org, hash, size, content, stored_at) values (?, ?, ?, ?, ?) on conflict do nothing",
                        org,
                        hash.toString(),
                        size,
                        content,
                        now.toEpochMilli())
                == 1;
        if (added) {
            handle.execute("update orgs set stored_bytes = stored_bytes + ? where org = ?", size, org);
        }
        return added;
    }

    private static Instant newestManifest(Handle handle, String org, String name) {
        return handle.select("select created_at from manifests where org = ? and name = ?", org, name)
                .map((row, _) -> Instant.parse(row.getString(1)))
                .findOne()
                .orElse(Instant.MIN);
    }
}
