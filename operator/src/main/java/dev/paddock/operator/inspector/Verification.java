package dev.paddock.operator.inspector;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import dev.paddock.core.ledger.Chain;
import dev.paddock.core.receipt.Audit;
import dev.paddock.core.receipt.PublicKeys;
import dev.paddock.core.receipt.Statement;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.Receipts;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.ledger.Searches;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.stream.LongStream;

/**
 * Whether a run's stored entries are the ones that were recorded. Every one is hashed anew for each answer.
 *
 * @param signed whether they were checked against a receipt, which a run has once it has finished
 * @param fault empty if they are
 */
record Verification(RunRecord.Request run, Chain chain, boolean signed, String fault) {
    private static final int ENTRIES_PER_READ = 200;

    static Verification of(Ledger ledger, Searches searches, Receipts receipts, PublicKeys keys, RunRecord record) {
        RunRecord.Request run = record.request();
        Chain end = searches.chain(run);
        boolean signed = record.finishedAt() != null;
        try {
            if (signed) {
                Statement receipt = keys.open(Json.read(receipts.of(run.org(), run.id())
                        .orElseThrow(() -> new IllegalArgumentException("its receipt is missing"))));
                if (!receipt.predicate().at("/run/id").asText().equals(run.id())) {
                    throw new IllegalArgumentException("its receipt is another run's");
                }
                end = receipt.place("events");
                Audit.events(receipt, entries(ledger, run, end));
            } else {
                demandEndsAt(end, entries(ledger, run, end));
            }
            return new Verification(run, end, signed, "");
        } catch (IllegalArgumentException e) {
            return new Verification(run, end, signed, String.valueOf(e.getMessage()));
        } catch (UncheckedIOException _) {
            return new Verification(run, end, signed, "one of its records is not JSON");
        }
    }

    /** A live run may have gone past {@code end} by now. */
    private static void demandEndsAt(Chain end, Iterator<JsonNode> entries) {
        Chain chain = Chain.EMPTY;
        while (chain.length() < end.length() && entries.hasNext()) {
            chain = chain.verify(entries.next());
        }
        if (!chain.equals(end)) {
            throw new IllegalArgumentException("its entries don't end where the run's record says");
        }
    }

    /** With any that follow {@code end} closely, so that an addition shows. */
    private static Iterator<JsonNode> entries(Ledger ledger, RunRecord.Request run, Chain end) {
        return LongStream.rangeClosed(0, end.length() / ENTRIES_PER_READ)
                .boxed()
                .flatMap(page -> ledger.entries(run.id(), page * ENTRIES_PER_READ, ENTRIES_PER_READ).stream())
                .map(Json::read)
                .iterator();
    }
}
