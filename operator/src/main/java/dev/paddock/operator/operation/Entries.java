package dev.paddock.operator.operation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.operation.Envelope;
import dev.paddock.core.operation.Operation;
import dev.paddock.core.redact.Redactor;
import dev.paddock.operator.ledger.Claim;
import dev.paddock.operator.trust.Admitted;
import java.util.Base64;
import java.util.Set;

/** The fields that ledger entries share. */
final class Entries {
    /** Arguments whose values an entry never holds. */
    private static final Set<String> CONTENT =
            Set.of("content", "contentBase64", "stdin", "body", "bodyBase64", "headers", "text");

    private static final int MAX_ARGUMENT_BYTES = 16 << 10;

    private Entries() {}

    static ObjectNode context(Claim claim) {
        return Json.object()
                .put("runnerHash", claim.runnerHash().toString())
                .put("manifestHash", claim.manifestHash().toString())
                .put("policyHash", claim.policyHash().toString());
    }

    static ObjectNode context(Run run) {
        return run.seated().map(seat -> context(seat.claim())).orElseGet(Json::object);
    }

    static ObjectNode context(Run run, String operationId, String op) {
        return context(run)
                .put("operationId", operationId)
                .put("parentOperationId", ChildCalls.parentOf(operationId).orElse(null))
                .put("op", Results.name(op));
    }

    static ObjectNode context(Run run, Envelope envelope) {
        return context(run, envelope.id(), envelope.op())
                .put("correlationId", envelope.correlationId())
                .put("policyDecisionRef", envelope.policyDecisionRef());
    }

    static ObjectNode refusal(Refusal refusal) {
        return Json.object().put("reason", refusal.reason().toString()).put("message", refusal.message());
    }

    static ObjectNode manifest(Admitted admitted) {
        Manifest manifest = admitted.manifest();
        return Json.object()
                .put("manifest", manifest.name())
                .put("signedBy", admitted.signedBy())
                .put("runnerVersion", manifest.runnerVersion())
                .put("environment", manifest.environment())
                .put("expiresAt", manifest.expiresAt().toString());
    }

    /** An operation's arguments, redacted, with a size and a hash in place of content and of whatever is large. */
    static ObjectNode arguments(Operation operation, Redactor redactor) {
        ObjectNode shown = Json.object();
        operation.args().forEachEntry((name, value) -> {
            byte[] bytes = bytes(name, value);
            shown.set(
                    name,
                    (CONTENT.contains(name) && !value.asText().equals(Redactor.MARK))
                                    || bytes.length > MAX_ARGUMENT_BYTES
                            ? Json.object()
                                    .put("size", bytes.length)
                                    .put("hash", Digest.of(bytes).toString())
                            : Results.redacted(value, redactor));
        });
        return shown;
    }

    /** Without a browser step's text, which may be a password. Even its hash would let someone test guesses. */
    static Envelope withoutTyped(Envelope envelope) {
        return envelope.op().equals("browser_step") && envelope.args() instanceof ObjectNode args
                ? new Envelope(
                        envelope.id(),
                        envelope.op(),
                        args.deepCopy().without("text"),
                        envelope.correlationId(),
                        envelope.policyDecisionRef())
                : envelope;
    }

    /** The bytes that an argument stands for. */
    static byte[] bytes(String name, JsonNode value) {
        if (name.endsWith("Base64")) {
            return Base64.getDecoder().decode(value.asText());
        }
        return value.isTextual() ? value.asText().getBytes(UTF_8) : Json.bytes(value);
    }
}
