package dev.paddock.operator.ledger;

import dev.paddock.core.Digest;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Pages through what the Orgs have. */
@Singleton
public final class Listings {
    /** A place in the list of runs, which is in order of creation, newest first. */
    public record Position(long createdAt, String id) {
        public static final Position START = new Position(Long.MAX_VALUE, "");
    }

    private final Database database;

    public Listings(Database database) {
        this.database = database;
    }

    /** Every Org that has data, deleted ones too. */
    public List<String> orgs() {
        return database.readDirectory(handle -> handle.select("select org from orgs order by org")
                .mapTo(String.class)
                .list());
    }

    /** An Org's runs that were created at or after {@code since}, on the given image if one is named. */
    public List<RunRecord> runs(String org, Optional<Digest> runnerHash, Instant since, Position after, int limit) {
        return database.read(
                org,
                handle -> handle.createQuery("""
                        select * from runs
                        where org = :org and created_at between :since and :at and (created_at < :at or id < :id)
                            and (:runner = '' or runner_hash = :runner)
                        order by created_at desc, id desc limit :limit""")
                        .bind("org", org)
                        .bind("since", since.toEpochMilli())
                        .bind("at", after.createdAt())
                        .bind("id", after.id())
                        .bind("runner", runnerHash.map(Digest::toString).orElse(""))
                        .bind("limit", limit)
                        .map((row, _) -> RunRecord.read(row))
                        .list());
    }

    /** The hashes of an Org's artifacts, in order, each with its size. */
    public List<Map.Entry<String, Long>> blobs(String org, String after, int limit) {
        return database.read(
                org,
                handle -> handle.select(
                                "select hash, size from blobs where org = ? and hash > ? order by hash limit ?",
                                org,
                                after,
                                limit)
                        .map((row, _) -> Map.entry(row.getString(1), row.getLong(2)))
                        .list());
    }
}
