package dev.paddock.operator.ledger;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.ledger.Chain;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The Inspector's questions. Each costs what its answer does, however much is stored. */
@Singleton
public final class Searches {
    /** {@code runnerHash} may be the start of one. {@code until} is exclusive. */
    public record Filter(
            @Nullable Phase phase,
            @Nullable String name,
            @Nullable String manifest,
            @Nullable String runnerHash,
            @Nullable Reason reason,
            Instant since,
            Instant until) {}

    /**
     * An operation in outline.
     *
     * @param entries its first ones, which reach at least to its decision
     * @param outcome the plain fields of its result, without any output
     */
    public record Outline(long sequence, String id, List<JsonNode> entries, Optional<JsonNode> outcome) {}

    /** An operation that waits for a person. */
    public record Waiting(
            String org,
            String namespace,
            String run,
            String runId,
            String operationId,
            long sequence,
            String grantUid,
            Instant since) {}

    /** From a denial report. The last two are empty where they don't apply. */
    public record Denial(Instant time, String reason, String run, String runId, String operationId, String rule) {}

    private static final List<String> OUTCOME =
            List.of("status", "reason", "message", "rule", "exitCode", "httpStatus", "durationMs");

    private final Database database;

    public Searches(Database database) {
        this.database = database;
    }

    /** Newest first. */
    public List<RunRecord> runs(String org, Filter filter, Listings.Position after, int limit) {
        return database.read(org, handle -> {
            // Only the conditions that apply are written, so that the planner can choose their index.
            var equal = new HashMap<String, Object>(Map.of("org", org));
            Optional.ofNullable(filter.phase()).ifPresent(phase -> equal.put("phase", phase.toString()));
            Optional.ofNullable(filter.name()).ifPresent(name -> equal.put("name", name));
            Optional.ofNullable(filter.manifest()).ifPresent(manifest -> equal.put("manifest", manifest));
            Optional.ofNullable(filter.reason()).ifPresent(reason -> equal.put("reason", reason.toString()));
            Optional.ofNullable(filter.runnerHash())
                    .ifPresent(start -> equal.put("runner_hash", wholeRunnerHash(handle, org, start)));
            String conditions = equal.keySet().stream()
                    .map(column -> column + " = :" + column)
                    .collect(Collectors.joining(" and "));
            return handle.createQuery("""
                            select * from runs
                            where %s and created_at between :since and :last and (created_at < :at or id < :id)
                            order by created_at desc, id desc limit :limit""".formatted(conditions))
                    .bindMap(equal)
                    .bind("since", filter.since().toEpochMilli())
                    .bind("last", Math.min(filter.until().toEpochMilli() - 1, after.createdAt()))
                    .bind("at", after.createdAt())
                    .bind("id", after.id())
                    .bind("limit", limit)
                    .map((row, _) -> RunRecord.read(row))
                    .list();
        });
    }

    private static String wholeRunnerHash(Handle handle, String org, String start) {
        return handle.select(
                        "select runner_hash from runs where org = ? and runner_hash >= ? order by runner_hash limit 1",
                        org,
                        start)
                .mapTo(String.class)
                .findOne()
                .filter(hash -> hash.startsWith(start))
                .orElse(start);
    }

    /** For each Org that has unfinished runs, how many are in each phase. */
    public Map<String, Map<Phase, Long>> unfinished() {
        return database.readDirectory(handle -> handle.select("select org, phase from runs where finished_at is null")
                .map((row, _) -> Map.entry(row.getString(1), Phase.parse(row.getString(2))))
                .collect(groupingBy(Map.Entry::getKey, groupingBy(Map.Entry::getValue, counting()))));
    }

    /** A run takes one operation at a time, so the one that waits is its last. */
    public List<Waiting> waiting(String org) {
        return database.read(
                org,
                handle -> handle.select("""
                        select r.namespace, r.name, r.id, o.id, o.sequence, o.grant_uid, o.waiting_since
                        from runs r join operations o on o.run_id = r.id
                            and o.sequence = (select max(sequence) from operations where run_id = r.id)
                        where r.org = ? and r.phase = ? and o.grant_uid is not null""", org, Phase.AWAITING_APPROVAL.toString())
                        .map((row, _) -> new Waiting(
                                org,
                                row.getString(1),
                                row.getString(2),
                                row.getString(3),
                                row.getString(4),
                                row.getLong(5),
                                row.getString(6),
                                Instant.ofEpochMilli(row.getLong(7))))
                        .list());
    }

    /** The first operations whose request is an entry past {@code sequence}, in order. */
    public List<Outline> operationsAfter(RunRecord.Request run, long sequence, int limit) {
        return operations(run, "sequence > ? order by sequence", sequence, limit);
    }

    /** The last operations whose request is an entry before {@code sequence}, in order. */
    public List<Outline> operationsBefore(RunRecord.Request run, long sequence, int limit) {
        return operations(run, "sequence < ? order by sequence desc", sequence, limit);
    }

    private List<Outline> operations(RunRecord.Request run, String which, long sequence, int limit) {
        String rows = "operations where run_id = ? and " + which + " limit ?";
        return database.read(run.org(), handle -> {
            // Between a request and its decision lie at most the few artifacts that its approver is shown.
            Map<String, List<JsonNode>> entries = handle.select(
                            """
                            select body from entries where run_id = ? and sequence in (
                                select o.sequence + k.column1 from (select sequence from %s) o,
                                    (values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) k)
                            order by sequence""".formatted(rows), run.id(), run.id(), sequence, limit)
                    .map((row, _) -> Json.read(row.getString(1)))
                    .collect(groupingBy(entry -> entry.path("operationId").asText()));
            return handle
                    .select(
                            "select sequence, id, coalesce(summary, result) as outcome from " + rows,
                            run.id(),
                            sequence,
                            limit)
                    .map((row, _) -> new Outline(
                            row.getLong(1),
                            row.getString(2),
                            entries.getOrDefault(row.getString(2), List.of()),
                            Optional.ofNullable(Columns.json(row, "outcome"))
                                    .map(result -> ((ObjectNode) result).retain(OUTCOME))))
                    .list()
                    .stream()
                    // One that was recorded between the two queries waits for the next look.
                    .filter(outline -> !outline.entries().isEmpty())
                    .sorted(Comparator.comparingLong(Outline::sequence))
                    .toList();
        });
    }

    /** The sequence number of the entry that holds an operation's request. */
    public Optional<Long> sequenceOf(RunRecord.Request run, String operationId) {
        return database.read(
                run.org(),
                handle -> handle.select(
                                "select sequence from operations where run_id = ? and id = ?", run.id(), operationId)
                        .mapTo(Long.class)
                        .findOne());
    }

    /** Where the run's row says that its chain ends. */
    public Chain chain(RunRecord.Request run) {
        return database.read(
                run.org(),
                handle -> handle.select("select chain_length, chain_head from runs where id = ?", run.id())
                        .map((row, _) -> new Chain(row.getLong(1), Digest.parse(row.getString(2))))
                        .findOne()
                        .orElse(Chain.EMPTY));
    }

    /** Newest first. Only denial reports have their content in the ledger. */
    public List<Denial> denials(String org, Instant since, int limit) {
        return database.read(
                org,
                handle -> handle.select(
                                "select content from blobs where org = ? and stored_at >= ? and content is not null order by stored_at desc limit ?",
                                org,
                                since.toEpochMilli(),
                                limit)
                        .map((row, _) -> denial(Json.read(row.getString(1))))
                        .list());
    }

    private static Denial denial(JsonNode report) {
        return new Denial(
                Instant.parse(report.path("time").asText()),
                report.path("reason").asText(),
                report.path("run").asText(),
                report.path("runId").asText(),
                report.path("operationId").asText(),
                report.path("rule").asText(""));
    }
}
