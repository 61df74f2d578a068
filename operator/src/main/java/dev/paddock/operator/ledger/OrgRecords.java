package dev.paddock.operator.ledger;

import dev.paddock.core.Digest;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** What the ledger keeps for an Org apart from its runs: who owns the data, its size, and the newest manifests. */
@Singleton
public final class OrgRecords {
    /** The Org resource that owns the data under a name. */
    public record Owner(String uid, String namespace) {}

    private final Database database;
    private final Clock clock;

    public OrgRecords(Database database, Clock clock) {
        this.database = database;
        this.clock = clock;
    }

    public Optional<Owner> owner(String org) {
        return database.read(handle -> handle.select("select uid, namespace from orgs where org = ?", org)
                .map((row, _) -> new Owner(row.getString(1), row.getString(2)))
                .findOne());
    }

    /** Makes {@code owner} the owner, unless an earlier Org left data under the name and {@code adopt} is false. */
    public boolean take(String org, Owner owner, boolean adopt) {
        return owner(org).filter(owner::equals).isPresent()
                || database.write(handle -> handle.execute("""
                                insert into orgs (org, uid, namespace, stored_bytes) values (?, ?, ?, 0)
                                on conflict (org) do update set uid = excluded.uid, namespace = excluded.namespace
                                where ? or not (exists (select 1 from runs where runs.org = orgs.org)
                                    or exists (select 1 from blobs where blobs.org = orgs.org))""", org, owner.uid(), owner.namespace(), adopt) == 1);
    }

    /** The latest {@code createdAt} that was accepted under a manifest's name. */
    public Instant newestManifest(String org, String name) {
        return database.read(handle -> newestManifest(handle, org, name));
    }

    public void acceptManifest(String org, String name, Instant createdAt) {
        database.write(handle -> createdAt.isAfter(newestManifest(handle, org, name))
                ? handle.execute("""
                        insert into manifests (org, name, created_at) values (?, ?, ?)
                        on conflict (org, name) do update set created_at = excluded.created_at""", org, name, createdAt.toString())
                : 0);
    }

    public long storedBytes(String org) {
        return database.read(handle -> handle.select("select stored_bytes from orgs where org = ?", org)
                .mapTo(Long.class)
                .findOne()
                .orElse(0L));
    }

    /** The size of the Org's artifact with this hash, if it has one. */
    public Optional<Long> blobSize(String org, Digest hash) {
        return database.read(
                handle -> handle.select("select size from blobs where org = ? and hash = ?", org, hash.toString())
                        .mapTo(Long.class)
                        .findOne());
    }

    /** Records bytes that are durable but belong to no run. */
    public void addBlob(String org, Digest hash, long size) {
        database.write(handle -> addBlob(handle, org, hash, size, clock.instant()));
    }

    static boolean addBlob(Handle handle, String org, Digest hash, long size, Instant now) {
        boolean added = handle.execute(
                        "insert into blobs (org, hash, size, stored_at) values (?, ?, ?, ?) on conflict do nothing",
                        org,
                        hash.toString(),
                        size,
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
