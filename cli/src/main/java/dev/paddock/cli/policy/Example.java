package dev.paddock.cli.policy;

import static dev.paddock.core.Reason.INVALID_REQUEST;
import static java.util.function.UnaryOperator.identity;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Fields;
import dev.paddock.core.Json;
import dev.paddock.core.RefusedException;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.operation.Envelope;
import dev.paddock.core.operation.Operation;
import dev.paddock.core.operation.OperationReader;
import dev.paddock.core.policy.Decision;
import dev.paddock.core.policy.Effect;
import dev.paddock.core.policy.Facts;
import dev.paddock.core.policy.Policy;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/** An operation, and what the policy is expected to say of it. */
record Example(String name, Facts facts, Effect expected, Optional<String> rule) {
    /** Gives {@code args} the defaults that the stock toolbox manifest would. */
    private static final Manifest LIMITS = Manifest.read(Json.read("""
            {"org": "", "name": "example", "environment": "", "runnerVersion": "", "eventSchemaVersion": "v1",
             "image": "example@sha256:%1$s", "policyHash": "sha256:%1$s", "networkPolicy": "full",
             "allowedOps": ["artifact_read", "artifact_write", "artifact_list", "exec_argv", "http_request", "browser_step"],
             "maxRuntimeMs": 300000, "maxOutputBytes": 1048576,
             "createdAt": "2000-01-01T00:00:00Z", "expiresAt": "2000-01-02T00:00:00Z"}
            """.formatted("0".repeat(64))));

    static Example read(JsonNode tree, String path) {
        var fields = new Fields(tree, path, "name", "op", "args", "size", "manifest", "run", "now", "expect", "rule");
        var run =
                new Fields(fields.node("run").orElseGet(Json::object), path + ".run", "name", "labels", "requestedBy");
        Operation operation = operation(
                new Envelope("", fields.text("op"), fields.node("args").orElseGet(Json::object), null, null), path);
        return new Example(
                fields.optionalText("name").orElse(path),
                new Facts(
                        operation,
                        fields.integer("size", 0).orElseGet(operation::inlineSize),
                        fields.optionalText("manifest").orElse(""),
                        run.optionalText("name").orElse(""),
                        run.map("labels", identity(), identity()),
                        run.optionalText("requestedBy").orElse(""),
                        fields.optionalParsed("now", Manifest::instant).orElseGet(Instant::now)),
                fields.parsed("expect", Effect::parse),
                fields.optionalText("rule"));
    }

    private static Operation operation(Envelope envelope, String path) {
        try {
            return OperationReader.read(envelope, LIMITS);
        } catch (RefusedException e) {
            throw INVALID_REQUEST
                    .because("%s is refused before any rule sees it: %s".formatted(path, e.getMessage()))
                    .exception();
        }
    }

    /** How the policy's decision differs from the expected one, if it does. */
    Optional<String> mismatch(Policy policy) {
        Decision decision = policy.refusal(facts.operation())
                .<Decision>map(refusal -> new Decision.Deny("", refusal.message()))
                .orElseGet(() -> policy.decide(facts));
        String decidedBy = Objects.requireNonNullElse(decision.rule(), "");
        if (decision.effect() == expected && rule.orElse(decidedBy).equals(decidedBy)) {
            return Optional.empty();
        }
        String why = switch (decision) {
            case Decision.Allow _ -> decidedBy.isEmpty() ? "no rule matches" : "rule " + decidedBy + " allows it";
            case Decision.RequireApproval approval -> approval.why();
            case Decision.Deny deny -> deny.message();
        };
        return Optional.of("expected %s%s, got %s (%s)"
                .formatted(expected, rule.map(" by rule "::concat).orElse(""), decision.effect(), why));
    }
}
