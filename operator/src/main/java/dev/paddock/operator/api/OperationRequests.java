package dev.paddock.operator.api;

import static dev.paddock.core.Reason.NOT_FOUND;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import dev.paddock.core.operation.Envelope;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.OperationRecord;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.operation.Run;
import dev.paddock.operator.operation.Runs;
import dev.paddock.operator.operation.Submission;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Sends a run a caller's operations, and waits for their results. */
@Singleton
public final class OperationRequests {
    private static final String PENDING = "pending";
    private static final String AWAITING_APPROVAL = "awaiting_approval";

    private final Runs runs;
    private final Ledger ledger;
    private final RunLookup lookup;

    OperationRequests(Runs runs, Ledger ledger, RunLookup lookup) {
        this.runs = runs;
        this.ledger = ledger;
        this.lookup = lookup;
    }

    /** Whether an answer only says what the operation waits for. */
    public static boolean isPending(JsonNode answer) {
        return List.of(PENDING, AWAITING_APPROVAL)
                .contains(answer.path("status").asText());
    }

    /** Answers with the result, or with what it waits for: when the time is up, or on a grant unless {@code patient}. */
    public JsonNode send(
            Visit visit, FoundRun found, Envelope envelope, Bodies.Body body, boolean patient, Duration limit) {
        demandRequester(visit, found);
        Submission submission = found.live()
                .map(run -> runs.submit(run, envelope, visit.trace()))
                .or(() -> runs.recorded(found.id(), envelope))
                .orElseThrow(() -> new Problem(
                        Response.Status.CONFLICT,
                        "run %s takes no more operations%s; start another"
                                .formatted(
                                        found.name(),
                                        lookup.record(found)
                                                .map(RunRecord::refusal)
                                                .map(cause -> " (" + cause.reason() + ": " + cause.message() + ")")
                                                .orElse(""))));
        body.keepUntil(submission.result());
        visit.await(limit, submission.result(), patient ? submission.result() : submission.grant());
        return submission.result().isDone() ? submission.result().join() : state(found, envelope.id());
    }

    /** The result of an operation, or what it still waits for when the time is up. */
    public JsonNode get(Visit visit, FoundRun found, String id, Duration limit) {
        lookup.await(visit, found, limit, () -> !isPending(state(found, id)));
        return state(found, id);
    }

    private JsonNode state(FoundRun found, String id) {
        // Before the ledger is read, since an operation leaves the queue after its result is there.
        Optional<Run> holder = found.live().filter(run -> !run.finished().isDone() && run.expects(id));
        Optional<OperationRecord> known = ledger.operation(found.id(), id);
        Optional<JsonNode> result = known.map(OperationRecord::result);
        if (result.isPresent()) {
            return result.get();
        }
        Run run = holder.or(() -> known.flatMap(_ -> found.live()))
                .orElseThrow(() -> NOT_FOUND
                        .because("run %s has no operation %s".formatted(found.name(), Text.quoted(id)))
                        .exception());
        ObjectNode pending = Json.object().put("id", id);
        if (known.filter(operation -> operation.grantUid() != null && operation.dispatch() == 0)
                .isPresent()) {
            String grant = run.grantName(id);
            return pending.put("status", AWAITING_APPROVAL)
                    .put("grant", grant)
                    .put("message", "a person must approve it, with \"paddock approve %s\"".formatted(grant));
        }
        run.waiting()
                .ifPresent(cause ->
                        pending.put("reason", cause.reason().toString()).put("message", cause.message()));
        return pending.put("status", PENDING);
    }

    private static void demandRequester(Visit visit, FoundRun found) {
        found.request().ifPresent(request -> {
            visit.demand("use", "runnermanifests", request.manifest());
            Caller caller = visit.caller();
            if (request.requestedBy() != null && !request.requestedBy().equals(caller.username())) {
                throw new Problem(
                        Response.Status.FORBIDDEN,
                        "only the requester of run %s may send it operations".formatted(found.name()));
            }
            // Otherwise an approver could ask through someone else's run, and then approve.
            if (request.requestedBy() == null
                    && caller.may(Right.of("approve", "capabilitygrants", visit.namespace(), ""))
                    && Stream.of("update", "patch")
                            .noneMatch(verb -> caller.may(Right.of(verb, "orgs", "", visit.org())))) {
                throw new Problem(
                        Response.Status.FORBIDDEN,
                        "you may approve grants, so you may send operations only to a run whose requestedBy names you");
            }
        });
    }
}
