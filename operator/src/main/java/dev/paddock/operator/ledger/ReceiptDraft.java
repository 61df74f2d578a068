package dev.paddock.operator.ledger;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.ledger.Chain;
import dev.paddock.core.receipt.Statement;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** Gathers what a run's receipt says, in the transaction that finishes the run. */
final class ReceiptDraft {
    /** A receipt lists the latest of a kind, and counts the rest. The events that it covers have them all. */
    private static final int MAX_LISTED = 10_000;

    /** Fewer if their paths are long, since a receipt is made in memory. */
    private static final int MAX_LISTED_TEXT = 6 << 20;

    private final Handle handle;
    private final RunRecord run;
    private final ObjectNode predicate = Json.object();
    private final Set<Statement.Subject> subjects = new LinkedHashSet<>();

    private ReceiptDraft(Handle handle, RunRecord run) {
        this.handle = handle;
        this.run = run;
    }

    static void issue(Handle handle, String runId, Chain events, Notary notary, Instant now) {
        var draft = new ReceiptDraft(handle, Ledger.run(handle, "id = ?", runId).orElseThrow());
        draft.describeRun();
        draft.listApprovals();
        draft.listArtifacts();
        draft.predicate.set("events", Json.MAPPER.valueToTree(events));
        // A statement needs a subject even if the run left nothing.
        draft.subjects.add(new Statement.Subject("events", events.head()));
        Receipts.append(
                handle, draft.run.request().org(), runId, List.copyOf(draft.subjects), draft.predicate, notary, now);
    }

    private void describeRun() {
        RunRecord.Request request = run.request();
        ObjectNode facts = predicate.putObject("run");
        facts.setAll(Json.MAPPER.<ObjectNode>valueToTree(request).remove(List.of("org", "manifest", "idempotencyKey")));
        facts.put("phase", run.phase().toString())
                .put(
                        "reason",
                        run.refusal() == null ? null : run.refusal().reason().toString())
                .put("createdAt", run.createdAt().toString())
                .put("startedAt", Objects.toString(run.startedAt(), null))
                .put("finishedAt", Objects.toString(run.finishedAt(), null))
                .put("operations", run.operationCount())
                .removeNulls();
        ObjectNode manifest = predicate.putObject("manifest").put("name", request.manifest());
        Claim claim = run.claim();
        if (claim != null) {
            manifest.put("hash", claim.manifestHash().toString());
            predicate.putObject("policy").put("hash", claim.policyHash().toString());
            predicate
                    .putObject("runner")
                    .put("hash", claim.runnerHash().toString())
                    .put("image", Json.read(claim.manifest()).path("image").asText())
                    .put("pod", claim.podName())
                    .set("sandboxModes", Json.MAPPER.valueToTree(claim.sandbox().names()));
        }
    }

    private void listApprovals() {
        ArrayNode approvals = predicate.putArray("approvals");
        for (String entry : latest("approvals", "approvals where run_id = ?")) {
            approvals.add(Json.read(entry, ObjectNode.class)
                    .retain("operationId", "op", "decision", "grant", "standing", "rule", "decidedBy", "decidedAt"));
        }
    }

    private void listArtifacts() {
        ArrayNode inputs = predicate.putArray("inputs");
        latest("inputs", "artifacts where run_id = ? and kind = 'input'").forEach(body -> list(inputs, body));
        ArrayNode outputs = predicate.putArray("outputs");
        for (String body : latest("outputs", "artifacts where run_id = ? and kind <> 'input'")) {
            Artifact output = list(outputs, body);
            subjects.add(new Statement.Subject(output.path(), output.hash()));
        }
    }

    private static Artifact list(ArrayNode list, String body) {
        Artifact artifact = Json.read(body, Artifact.class);
        list.addObject()
                .put("path", artifact.path())
                .put("kind", artifact.kind())
                .put("hash", artifact.hash().toString())
                .put("size", artifact.size());
        return artifact;
    }

    private List<String> latest(String field, String rows) {
        record Row(String body, long count) {}
        List<Row> listed = handle.select(
                        """
                        select body, total from (
                            select body, sequence, total, sum(length(body)) over (order by sequence desc) as so_far
                            from (select body, sequence, (select count(*) from %s) as total
                                from %<s order by sequence desc limit ?) latest) summed
                        where so_far <= ? order by sequence""".formatted(rows), run.request().id(), run.request().id(), MAX_LISTED, MAX_LISTED_TEXT)
                .map((row, _) -> new Row(row.getString(1), row.getLong(2)))
                .list();
        if (!listed.isEmpty() && listed.getFirst().count() > listed.size()) {
            predicate.withObjectProperty("omitted").put(field, listed.getFirst().count() - listed.size());
        }
        return listed.stream().map(Row::body).toList();
    }
}
