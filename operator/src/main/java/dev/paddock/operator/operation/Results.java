package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.DOMAIN_NOT_ALLOWED;
import static dev.paddock.core.Reason.MAX_RUNTIME_EXCEEDED;
import static dev.paddock.core.Reason.NETWORK_NOT_ALLOWED;
import static dev.paddock.core.Reason.OUTCOME_UNKNOWN;
import static dev.paddock.core.Reason.PATH_NOT_WRITABLE;
import static dev.paddock.core.Reason.PATH_OUTSIDE_WORKSPACE;
import static dev.paddock.core.Reason.TIMEOUT;
import static dev.paddock.core.Reason.TOOL_NOT_ALLOWED;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.Text;
import dev.paddock.core.ledger.EventType;
import dev.paddock.core.redact.Redactor;
import dev.paddock.crds.RunStatus;
import dev.paddock.operator.ledger.Artifact;
import dev.paddock.operator.ledger.OperationRecord;
import dev.paddock.operator.ledger.RunWriter;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The result of an operation: its JSON, its entries, and its short form for the status. */
final class Results {
    private static final int EXCERPT_BYTES = 1024;
    private static final int MAX_NAMED_ARTIFACTS = 100;

    private Results() {}

    /** The name of an operation, which may be anything until it has been read. */
    static String name(String op) {
        return Text.shortened(Text.printable(op), 128);
    }

    static ObjectNode refused(String id, String op, Refusal refusal) {
        ObjectNode result = Json.object().put("id", id).put("op", name(op)).put("durationMs", 0);
        result.putArray("artifacts");
        return fail(result, refusal);
    }

    static ObjectNode fail(ObjectNode result, Refusal refusal) {
        boolean denied = refusal.reason().isDenial();
        return result.put("status", denied ? "denied" : "failed")
                .put("eventType", (denied ? EventType.EXEC_DENIED : EventType.EXEC_FINISHED).toString())
                .setAll(Entries.refusal(refusal));
    }

    static ObjectNode succeed(ObjectNode result) {
        return result.put("status", "ok").put("eventType", EventType.EXEC_FINISHED.toString());
    }

    static Optional<Refusal> refusal(JsonNode result) {
        return result.path("status").asText().equals("ok")
                ? Optional.empty()
                : Optional.of(Reason.parse(result.path("reason").asText())
                        .orElse(OUTCOME_UNKNOWN)
                        .because(result.path("message").asText()));
    }

    static void name(ObjectNode result, List<Artifact> artifacts) {
        ArrayNode named = result.putArray("artifacts");
        artifacts.stream()
                .limit(MAX_NAMED_ARTIFACTS)
                .forEach(artifact -> named.addObject()
                        .put("path", artifact.path())
                        .put("kind", artifact.kind())
                        .put("hash", artifact.hash().toString())
                        .put("size", artifact.size()));
        if (artifacts.size() > MAX_NAMED_ARTIFACTS) {
            result.put("artifactCount", artifacts.size());
        }
    }

    /** Records a result, after its artifacts and whatever else it has to say. */
    static void record(RunWriter writer, ObjectNode context, ObjectNode result, List<Artifact> artifacts) {
        artifacts.forEach(artifact -> writer.artifact(artifact, context));
        for (JsonNode blocked : result.path("blocked")) {
            writer.append(
                    EventType.NETWORK_DENIED,
                    context.deepCopy().put("decision", "denied").setAll((ObjectNode) blocked));
        }
        boolean denied = result.path("status").asText().equals("denied");
        if (denied) {
            ObjectNode cause = result.deepCopy()
                    .retain("reason", "message", "rule", "host")
                    .put("decision", "denied");
            name(
                    result,
                    Stream.concat(Stream.of(writer.denialReport(context, cause)), artifacts.stream())
                            .toList());
        }
        ObjectNode fields = context.deepCopy().put("decision", denied ? "denied" : "allowed");
        Stream.of(
                        "status",
                        "reason",
                        "message",
                        "rule",
                        "host",
                        "url",
                        "durationMs",
                        "exitCode",
                        "httpStatus",
                        "size",
                        "hash",
                        "truncated",
                        "artifacts",
                        "artifactCount",
                        "skipped",
                        "skippedCount")
                .filter(result::has)
                // An entry's own hash goes by the plain name.
                .forEach(name -> fields.set(name.equals("hash") ? "contentHash" : name, result.get(name)));
        refusal(result).flatMap(refusal -> particular(refusal.reason())).ifPresent(type -> writer.append(type, fields));
        writer.append(denied ? EventType.EXEC_DENIED : EventType.EXEC_FINISHED, fields);
        String id = result.path("id").asText();
        writer.result(id, result, ChildCalls.parentOf(id).isPresent() ? null : summary(result));
    }

    /** Gives a result to an operation that its run leaves behind. */
    static void abandon(RunWriter writer, Run run, OperationRecord operation, Refusal cause) {
        JsonNode request = requireNonNullElse(operation.request(), Json.object());
        String op = request.path("op").asText();
        Refusal refusal = operation.dispatch() == 0 ? cause : unknown(cause);
        ObjectNode context = Entries.context(run, operation.id(), op)
                .put("correlationId", request.path("correlationId").textValue());
        record(writer, context, refused(operation.id(), op, refusal), List.of());
    }

    static Refusal unknown(Refusal cause) {
        return OUTCOME_UNKNOWN.because(
                "the operation was dispatched and gave no result, so it may or may not have run: " + cause.message());
    }

    /** A copy in which every text is redacted. */
    static JsonNode redacted(JsonNode tree, Redactor redactor) {
        if (redactor.isEmpty()) {
            return tree;
        }
        return switch (tree) {
            case TextNode text -> TextNode.valueOf(redactor.redact(text.asText()));
            case ArrayNode array ->
                array.arrayNode()
                        .addAll(array.valueStream()
                                .map(item -> redacted(item, redactor))
                                .toList());
            case ObjectNode object -> {
                ObjectNode copy = Json.object();
                object.forEachEntry((name, value) -> copy.set(name, redacted(value, redactor)));
                yield copy;
            }
            default -> tree;
        };
    }

    private static Optional<EventType> particular(Reason reason) {
        return Optional.ofNullable(
                switch (reason) {
                    case PATH_OUTSIDE_WORKSPACE, PATH_NOT_WRITABLE -> EventType.PATH_DENIED;
                    case NETWORK_NOT_ALLOWED, TOOL_NOT_ALLOWED, DOMAIN_NOT_ALLOWED -> EventType.NETWORK_DENIED;
                    case TIMEOUT, MAX_RUNTIME_EXCEEDED -> EventType.PROCESS_TIMEOUT;
                    default -> null;
                });
    }

    private static RunStatus.Step summary(ObjectNode result) {
        ObjectNode step = Json.object();
        Stream.of("id", "op", "status", "reason", "rule", "exitCode", "httpStatus", "durationMs", "size", "hash")
                .filter(result::has)
                .forEach(name -> step.set(name, result.get(name)));
        Stream.of("message", "stdout", "stderr", "content", "body")
                .filter(name -> !result.path(name).asText("").isEmpty())
                .forEach(name -> step.put(name, Text.shortened(result.get(name).asText(), EXCERPT_BYTES)));
        if (result.has("text")) {
            step.put("content", Text.shortened(result.get("text").asText(), EXCERPT_BYTES));
        }
        if (result.has("entries")) {
            String paths = result.get("entries")
                    .valueStream()
                    .limit(EXCERPT_BYTES)
                    .map(entry -> entry.path("path").asText() + "\n")
                    .collect(Collectors.joining());
            step.put("content", Text.shortened(paths, EXCERPT_BYTES));
        }
        return Json.MAPPER.convertValue(step, RunStatus.Step.class);
    }
}
