package dev.paddock.operator.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.operator.ledger.Ledger;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;

/** Writes a run's entries as they are read, so that a slow reader holds a few of them and no connection to the ledger. */
record EventStream(Ledger ledger, String runId, OutputStream out) {
    private static final int BATCH = 32;
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(15);

    /** One page, as a JSON object. */
    void page(long after, int limit) throws IOException {
        write("{\"items\":[");
        long last = copy(after, limit, (sequence, entry) -> (sequence == after + 1 ? "" : ",") + entry);
        write(hasMore(last) ? "],\"next\":" + last + "}" : "]}");
    }

    /** Server-sent events, until the run is over or the caller has lost the right to them. An event's id is its sequence. */
    void follow(long after, Visit visit, FoundRun found, RunLookup lookup, BooleanSupplier allowed) throws IOException {
        long sent = after;
        while (allowed.getAsBoolean() && !Access.ended(visit.http()).isDone()) {
            boolean over = found.live().map(run -> run.finished().isDone()).orElse(true);
            long last = copy(sent, 1000, (sequence, entry) -> "id: " + sequence + "\ndata: " + entry + "\n\n");
            if (over && !hasMore(last)) {
                write("event: end\ndata: {}\n\n");
                return;
            }
            write(last == sent ? ":\n\n" : "");
            out.flush();
            sent = last;
            lookup.await(visit, found, KEEP_ALIVE, () -> hasMore(last));
        }
    }

    /** Returns the last sequence number that was written. */
    private long copy(long after, int limit, BiFunction<Long, String, String> format) throws IOException {
        long last = after;
        while (last < after + limit) {
            List<String> entries = ledger.entries(runId, last, (int) Math.min(BATCH, after + limit - last));
            if (entries.isEmpty()) {
                break;
            }
            for (String entry : entries) {
                last++;
                write(format.apply(last, entry));
            }
        }
        return last;
    }

    private boolean hasMore(long after) {
        return !ledger.entries(runId, after, 1).isEmpty();
    }

    private void write(String text) throws IOException {
        out.write(text.getBytes(UTF_8));
    }
}
