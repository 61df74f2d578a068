package dev.paddock.operator.ledger;

import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Names;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger knows of a run.
 *
 * @param paused how long it has waited for approvals that are settled
 */
public record RunRecord(
        Request request,
        Instant createdAt,
        Phase phase,
        @Nullable Refusal refusal,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt,
        Duration paused,
        @Nullable Claim claim,
        long operationCount,
        long artifactCount) {

    /** {@code id} is the SandboxRun's UID, and {@code specHash} covers what the run is to do. */
    public record Request(
            String id,
            String org,
            String namespace,
            String name,
            String manifest,
            Digest specHash,
            @Nullable String requestedBy,
            @Nullable String idempotencyKey) {
        public Request withoutKey() {
            return new Request(id, org, namespace, name, manifest, specHash, requestedBy, null);
        }
    }

    static RunRecord read(ResultSet row) throws SQLException {
        String reason = row.getString("reason");
        String claim = row.getString("claim");
        return new RunRecord(
                new Request(
                        row.getString("id"),
                        row.getString("org"),
                        row.getString("namespace"),
                        row.getString("name"),
                        row.getString("manifest"),
                        Digest.parse(row.getString("spec_hash")),
                        row.getString("requested_by"),
                        row.getString("idempotency_key")),
                Instant.ofEpochMilli(row.getLong("created_at")),
                Phase.parse(row.getString("phase")),
                reason == null ? null : Names.parse(Reason.class, reason).because(row.getString("message")),
                Columns.instant(row, "started_at"),
                Columns.instant(row, "finished_at"),
                Duration.ofMillis(row.getLong("paused_ms")),
                claim == null ? null : Json.read(claim, Claim.class),
                row.getLong("operation_count"),
                row.getLong("artifact_count"));
    }
}
