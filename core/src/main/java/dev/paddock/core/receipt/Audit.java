package dev.paddock.core.receipt;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.ledger.Chain;
import java.util.Iterator;

/** Checks records against what was signed, in one pass and constant memory. A fault is an IllegalArgumentException. */
public final class Audit {
    /** What a sound export holds. {@code removed} counts the links that a tombstone stands for. */
    public record Summary(String org, String time, long runs, long events, long tombstones, long removed) {}

    private Audit() {}

    /** Demands that these are the run's events: all of them, in order, unchanged, and no others. */
    public static void events(Statement receipt, Iterator<JsonNode> events) {
        long count = readEvents(receipt, events);
        if (events.hasNext()) {
            throw fault(receipt, "an event was added after the %d that the receipt covers".formatted(count));
        }
    }

    /** Checks what follows an export's first line, which says where the Org's chain began and ended. */
    public static Summary export(Statement export, Iterator<JsonNode> lines, PublicKeys keys) {
        if (export.kind() != Statement.Kind.EXPORT) {
            throw new IllegalArgumentException("it doesn't begin as an export does");
        }
        Chain start = export.place("after");
        Chain end = export.place("through");
        boolean startIsExplained = start.equals(Chain.EMPTY);
        long runs = 0;
        long events = 0;
        Chain chain = start;
        while (chain.length() < end.length()) {
            Statement link = nextLink(export, chain, lines, keys);
            chain = new Chain(chain.length() + 1, link.hash());
            if (link.kind() == Statement.Kind.RECEIPT) {
                runs++;
                events += readEvents(link, lines);
            } else {
                startIsExplained |= link.place("removed").equals(start);
            }
        }
        if (!chain.equals(end)) {
            throw new IllegalArgumentException("its receipts are not the ones that its first line vouches for");
        }
        if (lines.hasNext()) {
            throw new IllegalArgumentException("something was added after its last run");
        }
        if (!startIsExplained) {
            throw new IllegalArgumentException(
                    "its first %d receipts are missing, and no tombstone accounts for them".formatted(start.length()));
        }
        return new Summary(
                export.org(),
                export.predicate().path("time").asText(),
                runs,
                events,
                end.length() - start.length() - runs,
                start.length());
    }

    private static Statement nextLink(Statement export, Chain chain, Iterator<JsonNode> lines, PublicKeys keys) {
        String wanted = "receipt %d of %d"
                .formatted(chain.length() + 1, export.place("through").length());
        if (!lines.hasNext()) {
            throw new IllegalArgumentException("a run is missing: it ends before " + wanted);
        }
        JsonNode line = lines.next();
        if (line.has("runId")) {
            throw new IllegalArgumentException(
                    "an event stands in the place of %s: it was added, or the receipt is missing".formatted(wanted));
        }
        Statement link;
        try {
            link = keys.open(line);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(wanted + ": " + e.getMessage(), e);
        }
        if (link.kind() == Statement.Kind.EXPORT
                || !link.org().equals(export.org())
                || !link.place("previous").equals(chain)) {
            throw new IllegalArgumentException("a run is missing or out of order: %s is not there".formatted(wanted));
        }
        return link;
    }

    private static long readEvents(Statement receipt, Iterator<JsonNode> events) {
        Chain signed = receipt.place("events");
        Chain chain = Chain.EMPTY;
        while (chain.length() < signed.length()) {
            if (!events.hasNext()) {
                throw fault(
                        receipt,
                        "events were dropped: there are %d of its %d".formatted(chain.length(), signed.length()));
            }
            JsonNode event = events.next();
            try {
                chain = chain.verify(event);
            } catch (IllegalArgumentException e) {
                throw fault(receipt, String.valueOf(e.getMessage()));
            }
        }
        if (!chain.equals(signed)) {
            throw fault(receipt, "the events are not the ones that the receipt covers: rewritten, or another run's");
        }
        return chain.length();
    }

    private static IllegalArgumentException fault(Statement receipt, String what) {
        return new IllegalArgumentException(
                "run %s: %s".formatted(receipt.predicate().at("/run/name").asText(), what));
    }
}
