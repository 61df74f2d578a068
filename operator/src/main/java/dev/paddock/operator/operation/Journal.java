package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.RUNNER_LOST;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.ledger.EventType;
import dev.paddock.core.operation.Envelope;
import dev.paddock.core.policy.Decision;
import dev.paddock.core.redact.Redactor;
import dev.paddock.operator.ledger.Artifact;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.OperationRecord;
import dev.paddock.operator.ledger.RunWriter;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes one operation's steps to the ledger. Its request is recorded with whichever step comes first. */
final class Journal {
    private final Ledger ledger;
    private final Run run;
    private final Envelope envelope;
    private boolean requested;
    private int dispatched;
    private @Nullable String grantUid;
    private @Nullable ObjectNode arguments;
    private @Nullable String rule;
    private @Nullable String host;
    private @Nullable Redactor redactor;
    private final ObjectNode verdict = Json.object();

    Journal(Ledger ledger, Run run, Envelope envelope, Optional<OperationRecord> known) {
        this.ledger = ledger;
        this.run = run;
        this.envelope = envelope;
        requested = known.isPresent();
        dispatched = known.map(OperationRecord::dispatch).orElse(0);
        grantUid = known.map(OperationRecord::grantUid).orElse(null);
    }

    /** The number that it was dispatched under, or 0. */
    int dispatched() {
        return dispatched;
    }

    /** The grant that it waits for, or waited for. */
    Optional<String> grantUid() {
        return Optional.ofNullable(grantUid);
    }

    void redactWith(Redactor orgs) {
        redactor = orgs;
    }

    void show(ObjectNode shown) {
        arguments = shown;
    }

    /** Names the host that it is for. */
    void aimAt(String wanted) {
        host = wanted.isEmpty() ? null : wanted;
    }

    /** Names the rule that denies it. */
    void blame(@Nullable String denyingRule) {
        rule = denyingRule;
    }

    /** Notes who denied it, and when. */
    void deniedBy(String grant, String approver, Instant time) {
        verdict.put("grant", grant).put("decidedBy", approver).put("decidedAt", time.toString());
    }

    void awaitApproval(String grant, String uid, Decision decision, List<Artifact> shownInFull) {
        write(writer -> {
            shownInFull.forEach(artifact -> writer.artifact(artifact, context()));
            writer.append(
                    EventType.APPROVAL_REQUESTED, context().put("grant", grant).put("rule", decision.rule()));
            writer.awaitApproval(envelope.id(), uid);
        });
        grantUid = uid;
    }

    /** Returns false, and records no dispatch, if the approval turns out to have no use left. */
    boolean dispatch(int number, Decision decision, @Nullable Approval approval) {
        ObjectNode granted = context()
                .put("decision", approval == null ? "allowed" : "approved")
                .put("rule", decision.rule());
        if (approval != null) {
            granted.put("grant", approval.grant())
                    .put("standing", approval.standing())
                    .put("decidedBy", approval.decidedBy())
                    .put("decidedAt", approval.decidedAt().toString());
        }
        var spent = new AtomicBoolean();
        write(writer -> {
            spent.set(approval == null || writer.spend(approval.grantUid(), approval.maxUses()));
            if (spent.get()) {
                if (grantUid != null) {
                    writer.resume(envelope.id());
                }
                writer.append(EventType.CAPABILITY_GRANTED, granted);
                writer.append(
                        EventType.EXEC_STARTED,
                        context().put("decision", granted.path("decision").asText()));
                writer.dispatch(envelope.id(), number);
            }
        });
        dispatched = spent.get() ? number : 0;
        return spent.get();
    }

    JsonNode conclude(ObjectNode result, List<Artifact> artifacts) {
        write(writer -> Results.record(writer, context(), result, artifacts));
        return result;
    }

    /** Records an operation that was refused, or that gave no result of its own. */
    JsonNode refuse(Refusal refusal) {
        return refuse(refusal, Json.object(), List.of());
    }

    /** The same, with what was found on the way. The refusal gives the result whichever fields that lacks. */
    JsonNode refuse(Refusal refusal, ObjectNode found, List<Artifact> artifacts) {
        Refusal cause = dispatched > 0
                        && (refusal.reason() == RUNNER_LOST || refusal.reason().isWaiting())
                ? Results.unknown(refusal)
                : refusal;
        // A message may quote an argument.
        Refusal shown = redactor == null ? cause : cause.reason().because(redactor.redact(cause.message()));
        ObjectNode result = Results.refused(envelope.id(), envelope.op(), shown).setAll(found);
        if (rule != null) {
            result.put("rule", rule);
        }
        if (host != null) {
            result.put("host", host);
        }
        write(writer -> {
            if (dispatched == 0) {
                if (grantUid != null) {
                    writer.resume(envelope.id());
                }
                writer.append(
                        EventType.CAPABILITY_DENIED,
                        context()
                                .put("decision", "denied")
                                .put("rule", rule)
                                .<ObjectNode>setAll(verdict)
                                .setAll(Entries.refusal(shown)));
            }
            Results.record(writer, context(), result, artifacts);
        });
        return result;
    }

    private void write(Consumer<RunWriter> step) {
        ledger.write(run.id(), requested ? step : request().andThen(step));
        requested = true;
    }

    /** Hashes here, since the ledger has one thread for all runs. */
    private Consumer<RunWriter> request() {
        Digest digest = envelope.digest();
        Envelope shown = Entries.withoutTyped(envelope);
        ObjectNode entry = context()
                .put("digest", (shown.equals(envelope) ? digest : shown.digest()).toString())
                .set("args", arguments);
        JsonNode kept = kept();
        return writer -> {
            writer.append(EventType.CAPABILITY_REQUESTED, entry);
            writer.request(envelope.id(), digest, kept);
        };
    }

    /** What the next operator needs to see the operation through. A child's call is never taken up again. */
    private JsonNode kept() {
        return ChildCalls.parentOf(envelope.id()).isPresent()
                ? Json.object().put("op", envelope.op())
                : Json.MAPPER.valueToTree(Entries.withoutTyped(envelope));
    }

    private ObjectNode context() {
        return Entries.context(run, envelope);
    }
}
