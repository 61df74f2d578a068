package dev.paddock.operator.ledger;

import static dev.paddock.core.Reason.INVALID_REQUEST;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.ledger.Chain;
import dev.paddock.core.receipt.Statement;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/**
 * Removes the start of an Org's chain, with its runs. The tombstone comes first and the rows go after it, a few at a
 * time, so that other runs go on and a crash leaves nothing unexplained.
 */
@Singleton
public final class Removals {
    private static final int ROWS_PER_WRITE = 2000;
    private static final List<String> TABLES_OF_A_RUN = List.of("entries", "operations", "artifacts", "approvals");

    private final Database database;
    private final Notary notary;
    private final Clock clock;

    public Removals(Database database, Notary notary, Clock clock) {
        this.database = database;
        this.notary = notary;
        this.clock = clock;
    }

    /** Marks the runs that finished by {@code cutoff} for {@link #purge}, if there are any. */
    public void expire(String org, Instant cutoff, String retention) {
        if (database.read(org, handle -> lastExpired(handle, org, cutoff)).isPresent()) {
            database.write(
                    org,
                    handle -> lastExpired(handle, org, cutoff)
                            .map(last -> bury(
                                    handle,
                                    org,
                                    last,
                                    Json.object().put("cause", "retention").put("retention", retention))));
        }
    }

    /** Marks all of the Org's runs for {@link #purge}, and returns the tombstone. Refuses while one is live. */
    public String erase(String org, String erasedBy) {
        return database.write(org, handle -> {
            handle.select("select name from runs where org = ? and finished_at is null limit 1", org)
                    .mapTo(String.class)
                    .findOne()
                    .ifPresent(live -> {
                        throw INVALID_REQUEST
                                .because(
                                        "run %s of Org %s has not finished, so nothing was erased; set the Org's spec.suspend first"
                                                .formatted(live, org))
                                .exception();
                    });
            return bury(
                    handle,
                    org,
                    Receipts.end(handle, org),
                    Json.object().put("cause", "erased").put("erasedBy", erasedBy));
        });
    }

    /** Deletes whatever a tombstone stands for and is still there. */
    public void purge(String org) {
        while (database.read(org, handle -> firstBuried(handle, org)).isPresent()) {
            database.write(org, handle -> purgeSome(handle, org));
        }
    }

    /** Has the database overwrite what was deleted, where a client can ask for that. */
    public void scrub() {
        try (Session session = database.session()) {
            database.engine().scrub(session.handle());
        }
    }

    /** The last run before the first link that is too young. A clock that was set back can't expire one early. */
    private static Optional<Chain> lastExpired(Handle handle, String org, Instant cutoff) {
        long removed = Receipts.removed(handle, org).length();
        long young = handle.select(
                        "select sequence from receipts where org = ? and sequence > ? and signed_at > ? order by sequence limit 1",
                        org,
                        removed,
                        cutoff.toEpochMilli())
                .mapTo(Long.class)
                .findOne()
                .orElse(Long.MAX_VALUE);
        return Optional.of(Receipts.place(
                        handle,
                        "receipts where org = ? and sequence > ? and sequence < ? and signed_at <= ? and run_id is not null order by sequence desc limit 1",
                        org,
                        removed,
                        young,
                        cutoff.toEpochMilli()))
                .filter(last -> last.length() > 0);
    }

    private String bury(Handle handle, String org, Chain last, ObjectNode why) {
        handle.execute("""
                insert into removals (org, sequence, hash) values (?, ?, ?)
                on conflict (org) do update set sequence = excluded.sequence, hash = excluded.hash""", org, last.length(), last.head().toString());
        return Receipts.append(
                handle,
                org,
                null,
                List.of(new Statement.Subject("receipts", last.head())),
                why.set("removed", Json.MAPPER.valueToTree(last)),
                notary,
                clock.instant());
    }

    private record Buried(long sequence, Optional<String> runId) {}

    private static Optional<Buried> firstBuried(Handle handle, String org) {
        return handle.select("""
                        select sequence, run_id from receipts
                        where org = ? and sequence <= (select sequence from removals where org = ?) order by sequence limit 1""", org, org)
                .map((row, _) -> new Buried(row.getLong(1), Optional.ofNullable(row.getString(2))))
                .findOne();
    }

    private static int purgeSome(Handle handle, String org) {
        int rows = 0;
        for (var next = firstBuried(handle, org);
                next.isPresent() && rows < ROWS_PER_WRITE;
                next = firstBuried(handle, org)) {
            Optional<String> runId = next.get().runId();
            if (runId.isPresent()) {
                // The run goes first, so that no one reads half of it.
                handle.execute("delete from runs where id = ?", runId.get());
                for (String table : TABLES_OF_A_RUN) {
                    rows += handle.execute(
                            "delete from %s where run_id = ? and sequence in (select sequence from %<s where run_id = ? limit ?)"
                                    .formatted(table),
                            runId.get(),
                            runId.get(),
                            ROWS_PER_WRITE);
                }
            }
            if (rows >= ROWS_PER_WRITE) {
                break;
            }
            rows += handle.execute(
                    "delete from receipts where org = ? and sequence = ?",
                    org,
                    next.get().sequence());
        }
        return rows;
    }
}
