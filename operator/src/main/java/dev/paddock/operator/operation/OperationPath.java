package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.POLICY_DENIED;
import static dev.paddock.core.Reason.TOO_LARGE;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.operation.Envelope;
import dev.paddock.core.operation.ManifestCheck;
import dev.paddock.core.operation.Operation;
import dev.paddock.core.operation.OperationReader;
import dev.paddock.core.policy.Decision;
import dev.paddock.core.redact.Redactor;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.OperationRecord;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.OrgView;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.Optional;

/** The one path of every operation: parse, manifest check, Org policy, approval, record, dispatch, redact, record. */
@Singleton
final class OperationPath {
    private static final int MAX_OPERATIONS = 100_000;

    private final Catalog catalog;
    private final Ledger ledger;
    private final Approvals approvals;
    private final InPod inPod;
    private final Redactors redactors;
    private final Renewals renewals;
    private final Clock clock;

    OperationPath(
            Catalog catalog,
            Ledger ledger,
            Approvals approvals,
            InPod inPod,
            Redactors redactors,
            Renewals renewals,
            Clock clock) {
        this.catalog = catalog;
        this.ledger = ledger;
        this.approvals = approvals;
        this.inPod = inPod;
        this.redactors = redactors;
        this.renewals = renewals;
        this.clock = clock;
    }

    static void demandSame(Digest known, Envelope envelope) {
        if (!known.equals(envelope.digest())) {
            throw reusedId(envelope).exception();
        }
    }

    private static Refusal reusedId(Envelope envelope) {
        return INVALID_REQUEST.because(
                "the run already has another operation with the id %s; give each its own".formatted(envelope.id()));
    }

    /** Sees through the operations that an earlier operator had taken on. */
    void resume(Run run) {
        for (OperationRecord unfinished : ledger.unfinishedOperations(run.id())) {
            perform(run, Submission.of(Envelope.read(requireNonNull(unfinished.request()), unfinished.id())));
        }
    }

    /** Returns the result once it is durable. An id that has a result gets that, and nothing runs. */
    JsonNode perform(Run run, Submission submission) {
        Envelope envelope = submission.envelope();
        Optional<OperationRecord> known = ledger.operation(run.id(), envelope.id());
        if (known.isPresent() && !known.get().digest().equals(envelope.digest())) {
            return Results.refused(envelope.id(), envelope.op(), reusedId(envelope));
        }
        if (known.isPresent() && known.get().result() != null) {
            return known.get().result();
        }
        if (known.isEmpty()) {
            if (run.countOperation() > MAX_OPERATIONS) {
                run.end(TOO_LARGE.because(
                        "a run may have at most %d operations; start another".formatted(MAX_OPERATIONS)));
            }
            run.throwIfEnding();
        }
        var journal = new Journal(ledger, run, envelope, known);
        try {
            Call call = read(run, envelope, journal);
            int number = journal.dispatched() > 0 ? journal.dispatched() : authorise(call, journal, submission);
            return dispatch(call, number, journal);
        } catch (RefusedException e) {
            return journal.refuse(e.refusal());
        } finally {
            run.changed();
        }
    }

    private Call read(Run run, Envelope envelope, Journal journal) {
        OrgView org = catalog.orgOf(run.request.namespace());
        Redactor redactor = redactors.of(org);
        journal.redactWith(redactor);
        Operation operation = OperationReader.read(envelope, run.seat().manifest());
        journal.show(Entries.arguments(operation, redactor));
        new ManifestCheck(run.seat().manifest(), run.seat().claim().sandbox())
                .refusal(operation)
                .ifPresent(refusal -> {
                    throw refusal.exception();
                });
        return new Call(run, envelope, operation, inPod.size(org, operation), org, redactor);
    }

    /** Returns the number under which the operation is recorded as dispatched. */
    private int authorise(Call call, Journal journal, Submission submission) {
        while (true) {
            Decision decision = decide(call, journal);
            Approval approval = null;
            // Once someone has been asked, the answer counts even if the rule that asked is gone.
            if (decision instanceof Decision.RequireApproval
                    || journal.grantUid().isPresent()) {
                approval = approvals.obtain(call, decision, journal, submission.grant());
                decide(call, journal);
            }
            call.run().throwIfEnding();
            int number = call.run().nextDispatch();
            if (journal.dispatch(number, decision, approval)) {
                approvals.spent(call, approval);
                return number;
            }
        }
    }

    /** Asks the Org's policy as it is now. */
    private Decision decide(Call call, Journal journal) {
        Decision decision = catalog.orgOf(call.org().namespace()).policy().decide(call.facts(clock.instant()));
        if (decision instanceof Decision.Deny(String rule, String message)) {
            journal.blame(rule);
            throw POLICY_DENIED.because(message).exception();
        }
        return decision;
    }

    private JsonNode dispatch(Call call, int number, Journal journal) {
        call.run().changed();
        try (Delivery delivery = inPod.delivery(call)) {
            boolean asksForRenewal = inPod.perform(call, number, delivery);
            JsonNode result = journal.conclude(delivery.result(), delivery.artifacts());
            if (asksForRenewal && call.run().ending().isEmpty()) {
                renewals.attempt(call.run());
            }
            return result;
        }
    }
}
