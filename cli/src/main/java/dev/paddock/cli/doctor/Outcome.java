package dev.paddock.cli.doctor;

import static dev.paddock.cli.doctor.Finding.Layer.KERNEL;
import static dev.paddock.cli.doctor.Finding.Layer.MANIFEST;
import static dev.paddock.cli.doctor.Finding.Layer.NETWORK;
import static dev.paddock.cli.doctor.Finding.Layer.RECORDS;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.doctor.Finding.Check;
import dev.paddock.core.Digest;
import dev.paddock.core.Reason;
import java.util.List;

/** What the run's status shows as a whole. A runner gets operations only once it has proved its confinement. */
record Outcome(JsonNode status, Target target) {
    List<Finding> findings(boolean denialWasReported) {
        return List.of(
                served(),
                proved(
                        NETWORK.check("NetworkPolicy keeps the runner from the canary"),
                        Reason.NETWORK_POLICY_NOT_ENFORCED,
                        "this cluster doesn't enforce NetworkPolicy, so no run starts"),
                proved(
                        KERNEL.check("Landlock and seccomp work on the node"),
                        Reason.SANDBOX_UNAVAILABLE,
                        "the runner can't confine a child"),
                artifact(),
                recorded(RECORDS.check("a denial becomes a Kubernetes Event"), denialWasReported));
    }

    boolean hasResults() {
        return !status.path("operations").isEmpty();
    }

    private Finding served() {
        Check check = MANIFEST.check("the signed manifest's own image serves the run");
        if (status.path("phase").asText().isEmpty()) {
            return check.unknown("the run has no status; is the operator running?");
        }
        if (!hasResults() || status.path("phase").asText().equals("AwaitingApproval")) {
            return check.unknown(
                    "the run is %s: %s".formatted(status.path("phase").asText(), cause()));
        }
        String served = status.at("/runner/runnerHash").asText();
        return target.signed("image").asText().endsWith("@" + served)
                ? check.held()
                : check.gap("the runner's hash is " + served);
    }

    private Finding proved(Check check, Reason otherwise, String meaning) {
        if (status.path("reason").asText().equals(otherwise.toString())) {
            return check.gap("%s (%s)".formatted(meaning, cause()));
        }
        return hasResults() ? check.held() : check.unknown("not tried");
    }

    private Finding artifact() {
        String hash = Digest.of(Battery.ARTIFACT_TEXT.getBytes(UTF_8)).toString();
        return recorded(
                RECORDS.check("an output becomes an artifact"),
                status.path("artifacts")
                        .valueStream()
                        .anyMatch(artifact -> artifact.path("path").asText().equals(Battery.ARTIFACT_PATH)
                                && artifact.path("hash").asText().equals(hash)));
    }

    private Finding recorded(Check check, boolean found) {
        return found ? check.held() : check.unknown(hasResults() ? "none was found" : "not tried");
    }

    private String cause() {
        return (status.path("reason").asText() + ": " + status.path("message").asText()).replaceFirst("^: ", "");
    }
}
