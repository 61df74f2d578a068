package dev.paddock.operator.operation;

import static java.util.Objects.requireNonNull;

import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.Text;
import dev.paddock.crds.Api;
import dev.paddock.crds.Condition;
import dev.paddock.crds.RunStatus;
import dev.paddock.crds.SandboxRun;
import dev.paddock.operator.kube.Conditions;
import dev.paddock.operator.kube.Statuses;
import dev.paddock.operator.ledger.Claim;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.trust.Catalog;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** Projects a run's record into its status. */
@Singleton
public final class RunStatuses {
    private static final int MAX_STEPS = 100;
    private static final int MAX_ARTIFACTS = 200;

    private final Ledger ledger;
    private final Catalog catalog;
    private final Statuses statuses;
    private final Clock clock;

    RunStatuses(Ledger ledger, Catalog catalog, Statuses statuses, Clock clock) {
        this.ledger = ledger;
        this.catalog = catalog;
        this.statuses = statuses;
        this.clock = clock;
    }

    /** For a run that has no record, and may never have one. */
    public RunStatus unrecorded(SandboxRun resource, Phase phase, Refusal refusal) {
        return new RunStatus(
                resource.getMetadata().getGeneration(),
                phase.toString(),
                refusal.reason().toString(),
                refusal.message(),
                null,
                null,
                phase.isFinal() ? time(clock.instant()) : null,
                null,
                null,
                0L,
                List.of(),
                0L,
                List.of(),
                conditions(resource, phase, Optional.of(refusal), refusal.message()));
    }

    /** {@code waiting} is why a live run has no pod yet. */
    public RunStatus of(SandboxRun resource, RunRecord record, Optional<Refusal> waiting) {
        String id = record.request().id();
        Claim claim = record.claim();
        Optional<Refusal> refusal = record.phase() == Phase.PENDING ? waiting : Optional.ofNullable(record.refusal());
        String message = Text.shortened(refusal.map(Refusal::message).orElseGet(() -> message(record)), 2048);
        if (!id.equals(resource.getMetadata().getUid())) {
            message = "this run repeats run %s, which had the same idempotencyKey: %s"
                    .formatted(record.request().name(), message);
        }
        return new RunStatus(
                resource.getMetadata().getGeneration(),
                record.phase().toString(),
                refusal.map(cause -> cause.reason().toString()).orElse(null),
                message,
                id,
                record.startedAt() == null ? null : time(record.startedAt()),
                record.finishedAt() == null ? null : time(record.finishedAt()),
                claim == null ? null : claim.sandbox().names(),
                claim == null
                        ? null
                        : new RunStatus.Runner(
                                claim.podName(),
                                claim.runnerHash().toString(),
                                claim.manifestHash().toString(),
                                claim.policyHash().toString()),
                record.operationCount(),
                record.operationCount() == 0
                        ? List.of()
                        : StatusBudget.steps(ledger.summaries(id, MAX_STEPS), showsExcerpts(record)),
                record.artifactCount(),
                record.artifactCount() == 0
                        ? List.of()
                        : StatusBudget.artifacts(ledger.latestArtifacts(id, MAX_ARTIFACTS)),
                conditions(resource, record.phase(), refusal, message));
    }

    private boolean showsExcerpts(RunRecord record) {
        try {
            return catalog.orgOf(record.request().namespace()).statusExcerpts();
        } catch (RefusedException _) {
            return false;
        }
    }

    private String message(RunRecord record) {
        return switch (record.phase()) {
            case PENDING -> "the run is being checked";
            case AWAITING_APPROVAL ->
                "an operation waits for approval; see \"kubectl get capabilitygrants -n %s -l %s=%s\""
                        .formatted(
                                record.request().namespace(),
                                Api.RUN_LABEL,
                                record.request().name());
            case RUNNING -> "running in pod " + requireNonNull(record.claim()).podName();
            default ->
                "finished %d operation%s".formatted(record.operationCount(), record.operationCount() == 1 ? "" : "s");
        };
    }

    private List<Condition> conditions(SandboxRun resource, Phase phase, Optional<Refusal> refusal, String message) {
        String reason = refusal.map(cause -> cause.reason().camelCase()).orElse(phase.toString());
        boolean succeeded = phase == Phase.SUCCEEDED;
        boolean failed = phase.isFinal() && !succeeded;
        var conditions = new Conditions(
                        statuses.shown(resource).map(RunStatus::conditions).orElse(null),
                        resource.getMetadata().getGeneration(),
                        clock.instant())
                .set("Ready", succeeded, reason, message)
                .set("Complete", succeeded, reason, succeeded ? message : "")
                .set("Failed", failed, reason, failed ? message : "");
        return (succeeded ? conditions : conditions.set(failed ? "Stalled" : "Reconciling", true, reason, "")).list();
    }

    private static String time(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
