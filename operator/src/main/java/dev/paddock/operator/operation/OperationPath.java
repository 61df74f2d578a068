package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.APPROVAL_DENIED;
import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.NOT_FOUND;
import static dev.paddock.core.Reason.OUTCOME_UNKNOWN;
import static dev.paddock.core.Reason.POLICY_DENIED;
import static dev.paddock.core.Reason.TOO_LARGE;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.manifest.NetworkMode;
import dev.paddock.core.operation.Envelope;
import dev.paddock.core.operation.HttpRequest;
import dev.paddock.core.operation.Operation;
import dev.paddock.core.operation.Operation.ArtifactList;
import dev.paddock.core.operation.Operation.ArtifactRead;
import dev.paddock.core.operation.Operation.ArtifactWrite;
import dev.paddock.core.operation.Operation.BrowserStep;
import dev.paddock.core.operation.Operation.ExecArgv;
import dev.paddock.core.operation.OperationReader;
import dev.paddock.core.policy.Decision;
import dev.paddock.core.policy.Policy;
import dev.paddock.core.redact.Redactor;
import dev.paddock.operator.egress.Credentials;
import dev.paddock.operator.egress.Relays;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.OperationRecord;
import dev.paddock.operator.telemetry.Observer;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.OrgView;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The one path of every operation: parse, manifest check, Org policy, approval, record, dispatch, redact, record. */
@Singleton
final class OperationPath {
    private static final int MAX_OPERATIONS = 100_000;

    private final Catalog catalog;
    private final Ledger ledger;
    private final Approvals approvals;
    private final InPod inPod;
    private final InGateway inGateway;
    private final InBrowser inBrowser;
    private final Relays relays;
    private final Credentials credentials;
    private final Renewals renewals;
    private final Observer observer;
    private final Drain drain;
    private final Clock clock;

    OperationPath(
            Catalog catalog,
            Ledger ledger,
            Approvals approvals,
            InPod inPod,
            InGateway inGateway,
            InBrowser inBrowser,
            Relays relays,
            Credentials credentials,
            Renewals renewals,
            Observer observer,
            Drain drain,
            Clock clock) {
        this.catalog = catalog;
        this.ledger = ledger;
        this.approvals = approvals;
        this.inPod = inPod;
        this.inGateway = inGateway;
        this.inBrowser = inBrowser;
        this.relays = relays;
        this.credentials = credentials;
        this.renewals = renewals;
        this.observer = observer;
        this.drain = drain;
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
            JsonNode request = requireNonNull(unfinished.request());
            // Unlike a runner, the gateway kept no result.
            if (unfinished.dispatch() > 0 && request.path("op").asText().equals("http_request")) {
                ledger.write(
                        run.id(),
                        writer -> Results.abandon(
                                writer, run, unfinished, OUTCOME_UNKNOWN.because("the operator restarted")));
            } else if (request.path("op").asText().equals("browser_step")
                    && (unfinished.dispatch() > 0
                            || !request.at("/args/action").asText().equals("navigate"))) {
                Refusal lost = (unfinished.dispatch() > 0 ? OUTCOME_UNKNOWN : NOT_FOUND)
                        .because("the operator restarted, which ends every browser; navigate to start anew");
                new Journal(ledger, run, Envelope.read(request, unfinished.id()), Optional.of(unfinished)).refuse(lost);
            } else {
                perform(run, Submission.of(Envelope.read(request, unfinished.id())));
            }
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
            admit(run);
        }
        var journal = new Journal(ledger, run, envelope, known);
        return observer.operation(run.request, envelope, submission.caller(), () -> follow(run, submission, journal));
    }

    private JsonNode follow(Run run, Submission submission, Journal journal) {
        try (Drain.Hold hold = drain.hold()) {
            Call call = read(run, submission.envelope(), journal);
            if (call.operation() instanceof BrowserStep step) {
                return browse(inBrowser.placed(call, step, journal), journal, submission, hold);
            }
            int number = journal.dispatched() > 0 ? journal.dispatched() : authorise(call, journal, submission, hold);
            return dispatch(call, number, journal);
        } catch (RefusedException e) {
            return journal.refuse(e.refusal());
        } finally {
            run.changed();
        }
    }

    /** The page is not looked at for a step that the policy denies, and nobody is asked about one that can't be taken. */
    private JsonNode browse(Call placed, Journal journal, Submission submission, Drain.Hold hold) {
        decide(placed, journal);
        Call call;
        try (Delivery miss = inPod.delivery(placed)) {
            try {
                call = inBrowser.aimed(placed, journal, miss);
            } catch (RefusedException e) {
                return journal.refuse(e.refusal(), miss.result(), miss.artifacts());
            }
        }
        return dispatch(call, authorise(call, journal, submission, hold), journal);
    }

    /** Takes what a command's child asks of the proxy along the same path. Nobody is asked for approval. */
    JsonNode perform(ChildCalls.Child child) {
        Run run = child.parent().run();
        admit(run);
        return observer.childCall(run.request, child.envelope(), () -> follow(run, child));
    }

    private JsonNode follow(Run run, ChildCalls.Child child) {
        var journal = new Journal(ledger, run, child.envelope(), Optional.empty());
        try {
            Call call =
                    parse(run, child.envelope(), journal, _ -> child.reader().get());
            var request = (HttpRequest) call.operation();
            demand(run.manifestCheck().refusal(child.command(), request));
            Decision decision = decide(call, journal);
            // Short of a rule, the command's own approval covers its traffic to the domains that it may reach.
            if (decision instanceof Decision.RequireApproval(String rule, String why)
                    && (rule != null || request.callsTool())) {
                journal.blame(rule);
                throw APPROVAL_DENIED
                        .because(why + ", which a command's call can't wait for; send it as an http_request")
                        .exception();
            }
            inGateway.count(call);
            journal.dispatch(run.nextDispatch(), decision, null);
            return journal.conclude(child.sender().apply(call, request), List.of());
        } catch (RefusedException e) {
            return journal.refuse(e.refusal());
        }
    }

    private static void admit(Run run) {
        if (run.countOperation() > MAX_OPERATIONS) {
            run.end(TOO_LARGE.because("a run may have at most %d operations; start another".formatted(MAX_OPERATIONS)));
        }
        run.throwIfEnding();
    }

    private Call read(Run run, Envelope envelope, Journal journal) {
        Call call = parse(
                run,
                envelope,
                journal,
                org -> OperationReader.read(
                        inGateway.inlined(org, envelope), run.seat().manifest()));
        demand(run.manifestCheck().refusal(call.operation()));
        return call.sized(inPod.size(call.org(), call.operation()));
    }

    private Call parse(Run run, Envelope envelope, Journal journal, Function<OrgView, Operation> reader) {
        OrgView org = catalog.orgOf(run.request.namespace());
        Redactor redactor = credentials.redactor(InGateway.caller(org));
        journal.redactWith(redactor);
        Operation operation = reader.apply(org);
        var call = new Call(run, envelope, operation, operation.inlineSize(), org, redactor, null);
        journal.show(Entries.arguments(
                operation instanceof BrowserStep step ? inBrowser.unaimed(call, step) : operation, redactor));
        if (operation instanceof HttpRequest request) {
            journal.aimAt(InGateway.host(org, request));
        }
        return call;
    }

    private static void demand(Optional<Refusal> refusal) {
        if (refusal.isPresent()) {
            throw refusal.get().exception();
        }
    }

    /** Returns the number under which the operation is recorded as dispatched. */
    private int authorise(Call call, Journal journal, Submission submission, Drain.Hold hold) {
        while (true) {
            Decision decision = decide(call, journal);
            Approval approval = null;
            // Once someone has been asked, the answer counts even if the rule that asked is gone.
            if (decision instanceof Decision.RequireApproval
                    || journal.grantUid().isPresent()) {
                approval = approvals.obtain(call, decision, journal, submission.grant());
                decide(call, journal);
            }
            hold.take(call.operation());
            call.run().throwIfEnding();
            inGateway.count(call);
            int number = call.run().nextDispatch();
            if (journal.dispatch(number, decision, approval)) {
                approvals.spent(call, approval);
                return number;
            }
        }
    }

    /** Asks the Org's policy as it is now. */
    private Decision decide(Call call, Journal journal) {
        Policy policy = catalog.orgOf(call.org().namespace()).policy();
        demand(policy.refusal(call.operation()));
        Decision decision = policy.decide(call.facts(clock.instant()));
        if (decision instanceof Decision.Deny(String rule, String message)) {
            journal.blame(rule);
            throw POLICY_DENIED.because(message).exception();
        }
        return decision;
    }

    private JsonNode dispatch(Call call, int number, Journal journal) {
        call.run().changed();
        try (Delivery delivery = inPod.delivery(call)) {
            boolean asksForRenewal = deliver(call, number, delivery);
            JsonNode result = journal.conclude(delivery.result(), delivery.artifacts());
            if (asksForRenewal && call.run().ending().isEmpty()) {
                renewals.attempt(call.run());
            }
            return result;
        }
    }

    /** Returns whether it is time to look for a renewed manifest. */
    private boolean deliver(Call call, int number, Delivery delivery) {
        return switch (call.operation()) {
            case HttpRequest request -> {
                delivery.receive(body -> inGateway.send(call, request, call.run().cancellation, (_, _) -> body));
                yield renewals.isDue(call.run());
            }
            case ExecArgv command
            when command.network() != NetworkMode.OFF -> {
                try (var children = new ChildCalls(call, command, number, this, inGateway, relays, ledger)) {
                    yield inPod.perform(call, number, delivery, children);
                }
            }
            case BrowserStep _ -> {
                inBrowser.perform(call, number, delivery);
                yield renewals.isDue(call.run());
            }
            case ExecArgv _, ArtifactRead _, ArtifactWrite _, ArtifactList _ ->
                inPod.perform(call, number, delivery, null);
        };
    }
}
