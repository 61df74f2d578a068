package dev.paddock.operator.ledger;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.ledger.Chain;
import dev.paddock.core.receipt.Statement;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.Writer;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Each Org's chain of receipts and tombstones. */
@Singleton
public final class Receipts {
    private static final int LINKS_PER_PAGE = 8;
    private static final int ENTRIES_PER_PAGE = 500;

    private record Link(@Nullable String runId, String envelope) {}

    private final Database database;
    private final Notary notary;
    private final Clock clock;

    public Receipts(Database database, Notary notary, Clock clock) {
        this.database = database;
        this.notary = notary;
        this.clock = clock;
    }

    /** The envelope of a finished run. */
    public Optional<String> of(String org, String runId) {
        return database.read(
                org,
                handle -> handle.select("select envelope from receipts where org = ? and run_id = ?", org, runId)
                        .mapTo(String.class)
                        .findOne());
    }

    /** Writes JSON lines: a statement of where the chain starts and ends, then each link with its run's entries. */
    public void export(String org, Writer out) throws IOException {
        // In this order, so that the tombstone for the start lies before the end.
        Chain start = database.read(org, handle -> removed(handle, org));
        Chain end = database.read(org, handle -> end(handle, org));
        ObjectNode span =
                Json.object().put("org", org).put("time", clock.instant().toString());
        span.set("after", Json.MAPPER.valueToTree(start));
        span.set("through", Json.MAPPER.valueToTree(end));
        line(
                out,
                notary.sign(Statement.of(
                        Statement.Kind.EXPORT, List.of(new Statement.Subject("receipts", end.head())), span)));
        for (long done = start.length(); done < end.length(); done += LINKS_PER_PAGE) {
            for (Link link : links(org, done, Math.min(done + LINKS_PER_PAGE, end.length()))) {
                line(out, link.envelope());
                if (link.runId() != null) {
                    exportEntries(org, link.runId(), out);
                }
            }
        }
    }

    private List<Link> links(String org, long after, long through) throws IOException {
        List<Link> links = database.read(
                org,
                handle -> handle.select(
                                "select run_id, envelope from receipts where org = ? and sequence > ? and sequence <= ? order by sequence",
                                org,
                                after,
                                through)
                        .map((row, _) -> new Link(row.getString(1), row.getString(2)))
                        .list());
        if (links.size() < through - after) {
            throw new IOException(
                    "receipts of Org %s after number %d were removed during the export".formatted(org, after));
        }
        return links;
    }

    private void exportEntries(String org, String runId, Writer out) throws IOException {
        for (long done = 0; ; done += ENTRIES_PER_PAGE) {
            long after = done;
            List<String> page = database.read(org, handle -> Ledger.entries(handle, runId, after, ENTRIES_PER_PAGE));
            for (String entry : page) {
                line(out, entry);
            }
            if (page.size() < ENTRIES_PER_PAGE) {
                return;
            }
        }
    }

    private static void line(Writer out, String json) throws IOException {
        out.append(json).append('\n');
    }

    /** Signs the next link and returns its envelope. Without a run it is a tombstone. */
    static String append(
            Handle handle,
            String org,
            @Nullable String runId,
            List<Statement.Subject> subjects,
            ObjectNode facts,
            Notary notary,
            Instant now) {
        Chain previous = end(handle, org);
        ObjectNode predicate = Json.object()
                .put("org", org)
                .put("sequence", previous.length() + 1)
                .put("time", now.toString());
        predicate.set("previous", Json.MAPPER.valueToTree(previous));
        Statement statement = Statement.of(
                runId == null ? Statement.Kind.TOMBSTONE : Statement.Kind.RECEIPT, subjects, predicate.setAll(facts));
        String envelope = notary.sign(statement);
        handle.execute(
                "insert into receipts (org, sequence, run_id, signed_at, hash, envelope) values (?, ?, ?, ?, ?, ?)",
                org,
                previous.length() + 1,
                runId,
                now.toEpochMilli(),
                statement.hash().toString(),
                envelope);
        return envelope;
    }

    static Chain end(Handle handle, String org) {
        return place(handle, "receipts where org = ? order by sequence desc limit 1", org);
    }

    /** The last link that a tombstone stands for. */
    static Chain removed(Handle handle, String org) {
        return place(handle, "removals where org = ?", org);
    }

    static Chain place(Handle handle, String rows, Object... values) {
        return handle.select("select sequence, hash from " + rows, values)
                .map((row, _) -> new Chain(row.getLong(1), Digest.parse(row.getString(2))))
                .findOne()
                .orElse(Chain.EMPTY);
    }
}
