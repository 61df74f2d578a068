package dev.paddock.operator.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.ledger.Chain;
import dev.paddock.core.ledger.EventType;
import dev.paddock.crds.RunStatus;
import java.time.Instant;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The changes that one transaction can make to a run. */
public final class RunWriter {
    private final Handle handle;
    private final String runId;
    private final String org;
    private final Instant now;
    private Chain chain;
    private long results;
    private long artifacts;
    private boolean finished;

    private RunWriter(Handle handle, String runId, String org, Chain chain, Instant now) {
        this.handle = handle;
        this.runId = runId;
        this.org = org;
        this.chain = chain;
        this.now = now;
    }

    static void write(Handle handle, String runId, Notary notary, Instant now, Consumer<RunWriter> changes) {
        RunWriter run = handle.select(
                        "select org, chain_length, chain_head from runs where id = ? and finished_at is null", runId)
                .map((row, _) -> new RunWriter(
                        handle,
                        runId,
                        row.getString(1),
                        new Chain(row.getLong(2), Digest.parse(row.getString(3))),
                        now))
                .findOne()
                .orElseThrow(() -> closed(runId));
        changes.accept(run);
        handle.execute("""
                update runs set chain_length = ?, chain_head = ?, operation_count = operation_count + ?,
                    artifact_count = artifact_count + ? where id = ?""", run.chain.length(), run.chain.head().toString(), run.results, run.artifacts, runId);
        if (run.finished) {
            ReceiptDraft.issue(handle, runId, run.chain, notary, now);
        }
    }

    private static IllegalStateException closed(String runId) {
        return new IllegalStateException("run " + runId + " is finished, and takes no more entries");
    }

    /** Adds an entry to the run's chain. */
    public void append(EventType type, ObjectNode fields) {
        if (finished) {
            throw closed(runId);
        }
        ObjectNode entry = stamped(type.toString(), fields);
        chain = chain.append(entry);
        String body = Columns.text(entry);
        handle.execute(
                "insert into entries (run_id, sequence, org, body) values (?, ?, ?, ?)",
                runId,
                chain.length(),
                org,
                body);
        if (entry.has("decidedBy")) {
            handle.execute(
                    "insert into approvals (run_id, sequence, org, body) values (?, ?, ?, ?)",
                    runId,
                    chain.length(),
                    org,
                    body);
        }
    }

    private ObjectNode stamped(String type, ObjectNode fields) {
        ObjectNode entry = Json.object()
                .put("type", type)
                .put("time", now.toString())
                .put("org", org)
                .put("runId", runId);
        fields.forEachEntry((name, value) -> {
            if (!value.isNull()) {
                entry.putIfAbsent(name, value);
            }
        });
        // An operation that names no correlation id belongs with the rest of its run.
        if (entry.has("operationId") && !entry.has("correlationId")) {
            entry.put("correlationId", runId);
        }
        return entry;
    }

    /** Gives the run its pod, and fails if either is taken. */
    public void claim(Claim claim) {
        int claimed = handle.execute(
                "update runs set phase = ?, started_at = ?, pod_uid = ?, runner_hash = ?, claim = ? where id = ? and pod_uid is null",
                Phase.RUNNING.toString(),
                now.toEpochMilli(),
                claim.podUid(),
                claim.runnerHash().toString(),
                Columns.text(claim),
                runId);
        if (claimed == 0) {
            throw new IllegalStateException("run " + runId + " already has a pod");
        }
    }

    public void renew(Claim claim) {
        handle.execute("update runs set claim = ? where id = ?", Columns.text(claim), runId);
    }

    /** Notes an operation, after the entry that recorded its request, and fails if its id is taken. */
    public void request(String id, Digest digest, @Nullable JsonNode envelope) {
        handle.execute(
                "insert into operations (run_id, id, org, sequence, digest, request) values (?, ?, ?, ?, ?, ?)",
                runId,
                id,
                org,
                chain.length(),
                digest.toString(),
                envelope == null ? null : Columns.text(envelope));
    }

    public void awaitApproval(String id, String grantUid) {
        handle.execute(
                "update operations set grant_uid = ?, waiting_since = ? where run_id = ? and id = ?",
                grantUid,
                now.toEpochMilli(),
                runId,
                id);
        handle.execute("update runs set phase = ? where id = ?", Phase.AWAITING_APPROVAL.toString(), runId);
    }

    /** Ends the wait for approval, and adds it to the time that doesn't count toward the run's limit. */
    public void resume(String id) {
        handle.execute(
                """
                update runs set phase = ?,
                    paused_ms = paused_ms + ? - (select waiting_since from operations where run_id = ? and id = ?)
                where id = ? and phase = ?""",
                Phase.RUNNING.toString(),
                now.toEpochMilli(),
                runId,
                id,
                runId,
                Phase.AWAITING_APPROVAL.toString());
    }

    /** Uses a grant once. False means that it has no use left. */
    public boolean spend(String grantUid, long maxUses) {
        return handle.execute("""
                        insert into grant_uses (grant_uid, org, uses) values (?, ?, 1)
                        on conflict (grant_uid) do update set uses = grant_uses.uses + 1 where grant_uses.uses < ?""", grantUid, org, maxUses) == 1;
    }

    public void dispatch(String id, int number) {
        handle.execute("update operations set dispatch = ? where run_id = ? and id = ?", number, runId, id);
    }

    /** Without a summary, the run's status neither lists nor counts the operation. */
    public void result(String id, JsonNode result, RunStatus.@Nullable Step summary) {
        int updated = handle.execute(
                "update operations set result = ?, summary = ?, request = null where run_id = ? and id = ? and result is null",
                Columns.text(result),
                summary == null ? null : Columns.text(summary),
                runId,
                id);
        results += summary == null ? 0 : updated;
    }

    /** Records an artifact whose bytes are already durable. {@code context} holds the entry's other fields. */
    public void artifact(Artifact artifact, ObjectNode context) {
        artifact(artifact, context, null);
    }

    /** Records why the run, or the operation that {@code context} names, was denied. */
    public Artifact denialReport(ObjectNode context, ObjectNode cause) {
        RunRecord.Request request =
                Ledger.run(handle, "id = ?", runId).orElseThrow().request();
        String operationId = context.path("operationId").textValue();
        ObjectNode facts = context.deepCopy()
                .put("run", request.name())
                .put("manifest", request.manifest())
                .put("requestedBy", request.requestedBy())
                .setAll(cause);
        if (operationId != null) {
            handle.select("""
                            select body from entries where run_id = ?
                                and sequence = (select sequence from operations where run_id = ? and id = ?)""", runId, runId, operationId)
                    .map((row, _) -> Json.read(row.getString(1)))
                    .findOne()
                    .ifPresent(requested -> facts.set("args", requested.get("args")));
        }
        String content = Columns.text(stamped(Artifact.DENIAL_REPORT, facts));
        byte[] bytes = content.getBytes(UTF_8);
        String path = (operationId == null ? "" : "operations/" + operationId + "/") + "denial-report.json";
        Artifact report = Artifact.of(
                request, operationId, Artifact.DENIAL_REPORT, path, Digest.of(bytes), bytes.length, "redacted");
        artifact(report, context, content);
        return report;
    }

    private void artifact(Artifact artifact, ObjectNode context, @Nullable String content) {
        ObjectNode fields = Json.MAPPER.valueToTree(artifact);
        // An entry's own hash goes by the plain name.
        fields.set("contentHash", fields.remove("hash"));
        append(EventType.ARTIFACT_CREATED, fields.setAll(context));
        handle.execute(
                "insert into artifacts (run_id, sequence, org, kind, hash, body) values (?, ?, ?, ?, ?, ?)",
                runId,
                chain.length(),
                org,
                artifact.kind(),
                artifact.hash().toString(),
                Columns.text(artifact));
        OrgRecords.addBlob(handle, org, artifact.hash(), artifact.size(), content, now);
        artifacts += artifact.kind().equals(Artifact.INPUT) ? 0 : 1;
    }

    /** Closes the chain and issues the receipt. A run that never had a pod gives up its idempotency key. */
    public void finish(Phase phase, @Nullable Refusal refusal, ObjectNode context) {
        String reason = refusal == null ? null : refusal.reason().toString();
        String message = refusal == null ? null : refusal.message();
        if (refusal != null && (phase == Phase.REJECTED || refusal.reason().isRejection())) {
            denialReport(
                    context,
                    Json.object()
                            .put("decision", "denied")
                            .put("reason", reason)
                            .put("message", message));
        }
        append(
                EventType.RUN_FINISHED,
                context.deepCopy()
                        .put("phase", phase.toString())
                        .put("reason", reason)
                        .put("message", message));
        handle.execute("""
                update runs set phase = ?, reason = ?, message = ?, finished_at = ?,
                    idempotency_key = case when pod_uid is null then null else idempotency_key end
                where id = ?""", phase.toString(), reason, message, now.toEpochMilli(), runId);
        finished = true;
    }
}
