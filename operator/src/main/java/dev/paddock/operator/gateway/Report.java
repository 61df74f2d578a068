package dev.paddock.operator.gateway;

import static dev.paddock.core.Reason.ENVIRONMENT_MISMATCH;
import static dev.paddock.core.Reason.MANIFEST_EXCEEDS_RUNNER;
import static dev.paddock.core.Reason.MANIFEST_HASH_STALE;
import static dev.paddock.core.Reason.OPS_EXCEED_MANIFEST;
import static dev.paddock.core.Reason.POLICY_HASH_STALE;
import static dev.paddock.core.Reason.RUNNER_HASH_UNKNOWN;
import static dev.paddock.core.Reason.SANDBOX_UNAVAILABLE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.Text;
import dev.paddock.core.manifest.Manifest;
import java.util.List;
import java.util.Optional;

/** What a runner says of itself when it registers. */
public record Report(ObjectNode facts) {
    private static final List<String> FACTS = List.of(
            "runnerHash",
            "manifestHash",
            "policyHash",
            "runnerVersion",
            "environment",
            "operations",
            "sandboxModes",
            "bootedAtMs",
            "buildId",
            "landlockAbi");

    /** The facts that the ledger records. */
    public ObjectNode recorded() {
        return facts.deepCopy().retain(FACTS);
    }

    boolean canaryConnected() {
        return facts.path("canaryConnected").asBoolean(true);
    }

    /** Why a runner that was given this manifest and says this must be rejected, if it must. */
    Optional<Refusal> refusal(Manifest manifest) {
        return refusalIn(facts)
                .or(() -> differs("runnerHash", manifest.runnerHash(), RUNNER_HASH_UNKNOWN))
                .or(() -> differs("manifestHash", manifest.hash(), MANIFEST_HASH_STALE))
                .or(() -> differs("policyHash", manifest.policyHash(), POLICY_HASH_STALE))
                .or(() -> differs("environment", manifest.environment(), ENVIRONMENT_MISMATCH))
                .or(() -> operations(manifest));
    }

    /** The {@code refusal} in one of the runner's messages. */
    static Optional<Refusal> refusalIn(JsonNode message) {
        return Optional.of(message.path("refusal"))
                .filter(JsonNode::isObject)
                .map(refusal -> Reason.parse(refusal.path("reason").asText())
                        .filter(reason -> !reason.isWaiting())
                        .orElse(SANDBOX_UNAVAILABLE)
                        .because(Text.shortened(
                                Text.printable(refusal.path("message").asText()), 1024)));
    }

    private Optional<Refusal> differs(String fact, Object expected, Reason reason) {
        String reported = facts.path(fact).asText();
        return reported.equals(expected.toString())
                ? Optional.empty()
                : Optional.of(reason.because(
                        "the runner reports the %s %s, but its manifest has %s; build the image with \"paddock runner build\""
                                .formatted(fact, Text.quoted(reported), expected)));
    }

    private Optional<Refusal> operations(Manifest manifest) {
        List<String> reported =
                facts.path("operations").valueStream().map(JsonNode::asText).toList();
        return missing(reported, manifest.allowedOps())
                .map(op -> OPS_EXCEED_MANIFEST.because(
                        "the runner offers the operation %s, which manifest %s does not allow"
                                .formatted(op, manifest.name())))
                .or(() -> missing(manifest.allowedOps(), reported)
                        .map(op -> MANIFEST_EXCEEDS_RUNNER.because(
                                "manifest %s allows the operation %s, which its image lacks"
                                        .formatted(manifest.name(), op))));
    }

    private static Optional<String> missing(List<String> wanted, List<String> from) {
        return wanted.stream().filter(op -> !from.contains(op)).findFirst().map(Text::quoted);
    }
}
