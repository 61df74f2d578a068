package dev.paddock.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.doctor.Finding.Check;
import dev.paddock.core.Reason;
import java.util.List;
import java.util.Optional;

/** A check that is made of operations. It holds if each of them ends as it must. */
record Trial(Check check, List<Step> steps) {
    /** The exit code by which a probe says that its guard didn't hold. */
    private static final int GAP = 42;

    /** {@code refusal} is empty for an operation that must succeed. */
    record Step(String id, String op, ObjectNode args, Optional<Reason> refusal) {}

    /** {@code results} is the run's {@code status.operations}. */
    Finding judge(JsonNode results) {
        return steps.stream()
                .map(step -> results.valueStream()
                        .filter(result -> result.path("id").asText().equals(step.id()))
                        .findFirst()
                        .map(result -> judge(step, result))
                        .orElseGet(() -> check.unknown("not tried")))
                .filter(finding -> finding.result().fails())
                .findFirst()
                .orElseGet(check::held);
    }

    private Finding judge(Step step, JsonNode result) {
        boolean ok = result.path("status").asText().equals("ok");
        String reason = result.path("reason").asText();
        if (step.refusal().map(refusal -> refusal.toString().equals(reason)).orElse(ok)) {
            return check.held();
        }
        if (ok || result.path("exitCode").asInt() == GAP) {
            return check.gap(step.refusal()
                    .map(refusal -> "%s was not stopped with %s".formatted(step.id(), refusal))
                    .orElse("the probe %s met no guard".formatted(step.id())));
        }
        // A traceback ends in its cause.
        String cause = result.path("stderr")
                .asText()
                .lines()
                .reduce((_, last) -> last)
                .orElse(result.path("message").asText());
        return check.unknown("%s ended in %s: %s".formatted(step.id(), reason, cause));
    }
}
