package dev.paddock.operator.mcp;

import static dev.paddock.core.Reason.NOT_FOUND;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Fields;
import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.RefusedException;
import dev.paddock.core.operation.Envelope;
import dev.paddock.operator.api.Bodies;
import dev.paddock.operator.api.FoundRun;
import dev.paddock.operator.api.OperationRequests;
import dev.paddock.operator.api.Problem;
import dev.paddock.operator.api.Visit;
import dev.paddock.operator.kube.Clients;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.UUID;

/** Turns a tool's call into an operation. Whatever goes wrong becomes a result, which the model gets to read. */
@Singleton
final class ToolCalls {
    /** Clients give a call up after a minute. */
    private static final Duration PATIENCE = Duration.ofSeconds(50);

    private final OperationRequests operations;

    ToolCalls(OperationRequests operations) {
        this.operations = operations;
    }

    JsonNode call(
            Visit visit,
            Target target,
            Sessions.Session session,
            Bodies.Body body,
            Offer.Entry tool,
            ObjectNode arguments) {
        try {
            JsonNode answer = tool.op().equals(Offer.WAIT)
                    ? await(visit, session, arguments)
                    : operations.send(
                            visit, session.open(visit, target), envelope(tool, arguments), body, false, PATIENCE);
            return OperationRequests.isPending(answer)
                    ? ((ObjectNode) answer)
                            .put(
                                    "next",
                                    "call %s with this id for the result; don't send the operation again"
                                            .formatted(Offer.WAIT))
                    : answer;
        } catch (RefusedException e) {
            Reason reason = e.refusal().reason();
            return failure(e.refusal().message())
                    .put("status", reason.isDenial() ? "denied" : "failed")
                    .put("reason", reason.toString());
        } catch (Problem e) {
            return failure(e.detail());
        } catch (KubernetesClientException e) {
            return failure(Clients.cause(e));
        }
    }

    private JsonNode await(Visit visit, Sessions.Session session, ObjectNode arguments) {
        var fields = new Fields(arguments, "args", "id", "timeoutMs");
        String id = fields.text("id");
        FoundRun run = session.current(visit)
                .orElseThrow(() ->
                        NOT_FOUND.because("no operation has been sent yet").exception());
        visit.demand("get", "sandboxruns", run.name());
        long millis = Math.min(fields.integer("timeoutMs", 0).orElse(Long.MAX_VALUE), PATIENCE.toMillis());
        return operations.get(visit, run, id, Duration.ofMillis(millis));
    }

    private static Envelope envelope(Offer.Entry tool, ObjectNode arguments) {
        tool.profile().ifPresent(profile -> arguments.put("profile", profile));
        return new Envelope(UUID.randomUUID().toString(), tool.op(), arguments, null, null);
    }

    private static ObjectNode failure(String message) {
        return Json.object().put("status", "failed").put("message", message);
    }
}
