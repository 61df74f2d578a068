package dev.paddock.operator.grant;

import static dev.paddock.core.Reason.APPROVAL_DENIED;
import static dev.paddock.core.Reason.APPROVAL_EXPIRED;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.RefusedException;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.policy.Condition;
import dev.paddock.crds.CapabilityGrant;
import dev.paddock.operator.kube.AdmissionProof;
import dev.paddock.operator.kube.Conditions;
import dev.paddock.operator.kube.Debouncer;
import dev.paddock.operator.kube.Statuses;
import dev.paddock.operator.kube.Triggers;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.OperationRecord;
import dev.paddock.operator.operation.Grants;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Passes on what approvers do, and shows what the ledger says became of each grant. */
@Singleton
public final class GrantReconciler implements Reconciler<CapabilityGrant> {
    /** The operation that was approved goes first. */
    private static final Duration STATUS_DELAY = Duration.ofMillis(100);

    private static final String INVALID = "Invalid";

    /** {@code until} is when time alone will change it. */
    private record State(String phase, String message, Optional<Instant> until) {
        State(String phase, String message) {
            this(phase, message, Optional.empty());
        }
    }

    private final Triggers<CapabilityGrant> triggers = new Triggers<>();
    private final Grants grants;
    private final Notices notices;
    private final AdmissionProof proof;
    private final Ledger ledger;
    private final Statuses statuses;
    private final Clock clock;

    GrantReconciler(
            Grants grants, Notices notices, AdmissionProof proof, Ledger ledger, Statuses statuses, Clock clock) {
        this.grants = grants;
        this.notices = notices;
        this.proof = proof;
        this.ledger = ledger;
        this.statuses = statuses;
        this.clock = clock;
    }

    @Override
    public List<EventSource<?, CapabilityGrant>> prepareEventSources(EventSourceContext<CapabilityGrant> context) {
        grants.onChange(new Debouncer<>(STATUS_DELAY, triggers::reconcile)::request);
        proof.onChange(() -> context.getPrimaryCache()
                .list(grant -> grant.unreadable().isEmpty() && grant.getSpec().when() != null)
                .forEach(grant -> triggers.reconcile(ResourceID.fromResource(grant))));
        return List.of(triggers);
    }

    @Override
    public UpdateControl<CapabilityGrant> reconcile(CapabilityGrant grant, Context<CapabilityGrant> context) {
        ObjectMeta meta = grant.getMetadata();
        if (context.isPrimaryResourceDeleted() || meta.getDeletionTimestamp() != null) {
            grants.gone(grant);
            notices.stop(grant);
            return UpdateControl.noUpdate();
        }
        grants.seen(grant);
        Optional<CapabilityGrant.Status> shown = statuses.shown(grant);
        long uses = ledger.grantUses(meta.getUid());
        State state = state(grant, shown, uses);
        if (!state.phase().equals("Active")) {
            grants.withdraw(grant);
        }
        if (state.phase().equals("Pending")) {
            notices.send(grant);
        } else {
            notices.stop(grant);
        }
        // An approval is about to be spent, which is then the news.
        if (!state.phase().equals("Approved") || shown.isEmpty()) {
            var conditions = new Conditions(
                            shown.map(CapabilityGrant.Status::conditions).orElse(null),
                            meta.getGeneration(),
                            clock.instant())
                    .set(
                            "Ready",
                            Set.of("Active", "Approved", "Spent").contains(state.phase()),
                            state.phase(),
                            state.message());
            statuses.write(
                    grant, new CapabilityGrant.Status(meta.getGeneration(), state.phase(), uses, conditions.list()));
        }
        return state.until()
                .map(next -> UpdateControl.<CapabilityGrant>noUpdate()
                        .rescheduleAfter(Math.max(
                                        0,
                                        Duration.between(clock.instant(), next).toMillis())
                                + 2))
                .orElseGet(UpdateControl::noUpdate);
    }

    private State state(CapabilityGrant grant, Optional<CapabilityGrant.Status> shown, long uses) {
        if (grant.unreadable().isPresent()) {
            return new State(INVALID, grant.unreadable().get());
        }
        // One that may have been forged stays invalid when admission is back.
        if (shown.filter(status -> INVALID.equals(status.phase())).isPresent()) {
            return new State(
                    INVALID,
                    shown.map(CapabilityGrant.Status::conditions)
                            .flatMap(all -> all.stream().findFirst())
                            .map(ready -> ready.message())
                            .orElse(""));
        }
        try {
            CapabilityGrant.Spec spec = grant.getSpec();
            Instant expiresAt = Manifest.instant(spec.expiresAt());
            return spec.request() == null
                    ? standing(grant, expiresAt, uses)
                    : requested(grant, spec.request(), expiresAt, uses);
        } catch (RefusedException | IllegalArgumentException e) {
            return new State(INVALID, "the grant covers nothing: " + e.getMessage());
        }
    }

    private State standing(CapabilityGrant grant, Instant expiresAt, long uses) {
        var standing = new Grants.Standing(
                grant, Condition.compile(requireNonNullElse(grant.getSpec().when(), "")), expiresAt);
        if (uses >= standing.maxUses()) {
            return new State("Spent", "it has had all of its uses");
        }
        if (!clock.instant().isBefore(expiresAt)) {
            return new State("Expired", "it expired at " + expiresAt);
        }
        if ("Denied".equals(grant.getSpec().decision())) {
            return new State("Denied", "it covers nothing, since its decision is Denied");
        }
        Optional<String> gap = proof.approvalGap(grant.getMetadata().getNamespace());
        if (gap.isPresent()) {
            return new State(INVALID, gap.get() + "; then create the grant again");
        }
        grants.honour(standing);
        return new State("Active", "it approves what matches until " + expiresAt, Optional.of(expiresAt));
    }

    private State requested(CapabilityGrant grant, CapabilityGrant.Request request, Instant expiresAt, long uses) {
        CapabilityGrant.Spec spec = grant.getSpec();
        if (uses > 0) {
            return new State("Spent", "%s approved, and the operation was dispatched".formatted(spec.decidedBy()));
        }
        if ("Denied".equals(spec.decision())) {
            return new State("Denied", "%s denied the operation".formatted(spec.decidedBy()));
        }
        Optional<OperationRecord> operation = ledger.operation(request.runUid(), request.operationId())
                .filter(known -> grant.getMetadata().getUid().equals(known.grantUid()));
        JsonNode result = operation.map(OperationRecord::result).orElse(null);
        if (result != null && !result.path("reason").asText().equals(APPROVAL_EXPIRED.toString())) {
            return new State(
                    result.path("reason").asText().equals(APPROVAL_DENIED.toString()) ? "Denied" : "Withdrawn",
                    result.path("message").asText());
        }
        if (!clock.instant().isBefore(expiresAt)) {
            return new State("Expired", "it was not approved by " + expiresAt);
        }
        if (operation.isEmpty() && !grants.isAwaited(ResourceID.fromResource(grant))) {
            return new State("Withdrawn", "no operation waits for this grant");
        }
        return spec.decision() == null
                ? new State(
                        "Pending",
                        "decide with \"paddock approve %1$s\" or \"paddock deny %1$s\""
                                .formatted(grant.getMetadata().getName()),
                        Optional.of(expiresAt))
                : new State(
                        "Approved", "%s approved the operation".formatted(spec.decidedBy()), Optional.of(expiresAt));
    }
}
