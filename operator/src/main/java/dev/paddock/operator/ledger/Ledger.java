package dev.paddock.operator.ledger;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.core.Json;
import dev.paddock.core.ledger.Chain;
import dev.paddock.core.ledger.EventType;
import dev.paddock.crds.RunStatus;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;

/** Runs, with their entries, operations and artifacts. */
@Singleton
public final class Ledger {
    private final Database database;
    private final Notary notary;
    private final Clock clock;
    private final Cache<String, String> orgsOfRuns =
            Caffeine.newBuilder().maximumSize(20_000).executor(Runnable::run).build();

    public Ledger(Database database, Notary notary, Clock clock) {
        this.database = database;
        this.notary = notary;
        this.clock = clock;
    }

    /** Records a new run. Returns it, or the run that already holds its id or its idempotency key. */
    public RunRecord open(RunRecord.Request request) {
        Instant now = clock.instant();
        orgsOfRuns.put(request.id(), request.org());
        return database.write(request.org(), handle -> {
            int inserted = handle.execute(
                    """
                    insert into runs (id, org, namespace, name, manifest, spec_hash, requested_by, idempotency_key,
                        created_at, phase, paused_ms, operation_count, artifact_count, chain_length, chain_head)
                    values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, 0, 0, ?) on conflict do nothing""",
                    request.id(),
                    request.org(),
                    request.namespace(),
                    request.name(),
                    request.manifest(),
                    request.specHash().toString(),
                    request.requestedBy(),
                    request.idempotencyKey(),
                    now.toEpochMilli(),
                    Phase.PENDING.toString(),
                    Chain.EMPTY.head().toString());
            if (inserted == 0) {
                return run(handle, "id = ?", request.id())
                        .or(() -> run(
                                handle,
                                "org = ? and idempotency_key = ?",
                                request.org(),
                                requireNonNull(request.idempotencyKey())))
                        .orElseThrow();
            }
            ObjectNode fields = Json.MAPPER.valueToTree(request);
            RunWriter.write(
                    handle, request.id(), notary, now, run -> run.append(EventType.RUN_CREATED, fields.without("id")));
            return new RunRecord(request, now, Phase.PENDING, null, null, null, Duration.ZERO, null, 0, 0);
        });
    }

    /** Changes a run in one transaction, and returns when that is durable. A finished run takes no more. */
    public void write(String runId, Consumer<RunWriter> changes) {
        database.write(orgOf(runId), handle -> {
            RunWriter.write(handle, runId, notary, clock.instant(), changes);
            return runId;
        });
    }

    public Optional<RunRecord> run(String id) {
        return database.readDirectory(handle -> run(handle, "id = ?", id));
    }

    /** The Org's run with this id, or else its latest with this name. */
    public Optional<RunRecord> run(String org, String nameOrId) {
        return database.read(
                org,
                handle -> run(handle, "org = ? and id = ?", org, nameOrId)
                        .or(() -> run(handle, "org = ? and name = ? order by created_at desc limit 1", org, nameOrId)));
    }

    public Optional<RunRecord> runWithKey(String org, String idempotencyKey) {
        return database.read(org, handle -> run(handle, "org = ? and idempotency_key = ?", org, idempotencyKey));
    }

    public List<RunRecord> unfinishedRuns() {
        return database.readDirectory(handle -> handle.select("select * from runs where finished_at is null")
                .map((row, _) -> RunRecord.read(row))
                .list());
    }

    /** A run's entries after the given sequence number, in order, as the JSON text that was hashed with its hash. */
    public List<String> entries(String runId, long after, int limit) {
        return database.read(orgOf(runId), handle -> entries(handle, runId, after, limit));
    }

    /** A run's artifacts, keyed by the sequence number of the entry that recorded each. */
    public SequencedMap<Long, Artifact> artifacts(String runId, long after, int limit) {
        return database.read(orgOf(runId), handle -> {
            var artifacts = new LinkedHashMap<Long, Artifact>();
            handle.select(
                            "select sequence, body from artifacts where run_id = ? and kind <> 'input' and sequence > ? order by sequence limit ?",
                            runId,
                            after,
                            limit)
                    .map((row, _) -> Map.entry(row.getLong(1), Json.read(row.getString(2), Artifact.class)))
                    .forEach(entry -> artifacts.put(entry.getKey(), entry.getValue()));
            return artifacts;
        });
    }

    /** The last artifacts that a run has left, newest first. */
    public List<Artifact> latestArtifacts(String runId, int limit) {
        return database.read(
                orgOf(runId),
                handle -> handle.select(
                                "select body from artifacts where run_id = ? and kind <> 'input' order by sequence desc limit ?",
                                runId,
                                limit)
                        .map((row, _) -> Json.read(row.getString(1), Artifact.class))
                        .list());
    }

    public Optional<OperationRecord> operation(String runId, String id) {
        return database.read(
                orgOf(runId),
                handle -> handle.select("select * from operations where run_id = ? and id = ?", runId, id)
                        .map((row, _) -> OperationRecord.read(row))
                        .findOne());
    }

    public List<OperationRecord> unfinishedOperations(String runId) {
        return database.read(
                orgOf(runId),
                handle -> handle.select(
                                "select * from operations where run_id = ? and result is null order by sequence", runId)
                        .map((row, _) -> OperationRecord.read(row))
                        .list());
    }

    /** The highest number that a capability of the run has carried. */
    public int lastDispatch(String runId) {
        return database.read(
                orgOf(runId),
                handle -> handle.select("select coalesce(max(dispatch), 0) from operations where run_id = ?", runId)
                        .mapTo(Integer.class)
                        .one());
    }

    /** The short forms of the run's latest results, in order. */
    public List<RunStatus.Step> summaries(String runId, int limit) {
        return database.read(
                orgOf(runId),
                handle -> handle.select(
                                "select summary from operations where run_id = ? and summary is not null order by sequence desc limit ?",
                                runId,
                                limit)
                        .map((row, _) -> Json.read(row.getString(1), RunStatus.Step.class))
                        .list()
                        .reversed());
    }

    public long grantUses(String grantUid) {
        return database.readDirectory(
                handle -> handle.select("select uses from grant_uses where grant_uid = ?", grantUid)
                        .mapTo(Long.class)
                        .findOne()
                        .orElse(0L));
    }

    static List<String> entries(Handle handle, String runId, long after, int limit) {
        return handle.select(
                        "select body from entries where run_id = ? and sequence > ? order by sequence limit ?",
                        runId,
                        after,
                        limit)
                .mapTo(String.class)
                .list();
    }

    /** For a run that doesn't exist, a name that no Org has. */
    private String orgOf(String runId) {
        String known = orgsOfRuns.getIfPresent(runId);
        if (known != null) {
            return known;
        }
        Optional<String> org = run(runId).map(record -> record.request().org());
        org.ifPresent(found -> orgsOfRuns.put(runId, found));
        return org.orElse("");
    }

    static Optional<RunRecord> run(Handle handle, String condition, Object... values) {
        return handle.select("select * from runs where " + condition, values)
                .map((row, _) -> RunRecord.read(row))
                .findOne();
    }
}
