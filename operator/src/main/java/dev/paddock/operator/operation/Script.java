package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.INVALID_REQUEST;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import dev.paddock.core.operation.Envelope;
import dev.paddock.crds.RunSpec;
import java.util.LinkedHashMap;
import java.util.List;

/** The operations in a run's spec. */
final class Script {
    record Step(Envelope envelope, boolean continueOnError) {}

    private Script() {}

    /** Refuses a list in which two operations have one id. */
    static List<Step> of(RunSpec spec) {
        var steps = new LinkedHashMap<String, Step>();
        for (RunSpec.Step step : requireNonNullElse(spec.operations(), List.<RunSpec.Step>of())) {
            String id = requireNonNullElse(step.id(), "op-" + (steps.size() + 1));
            JsonNode args = step.args() == null || step.args().isNull() ? Json.object() : step.args();
            var envelope = new Envelope(id, step.op(), args, step.correlationId(), step.policyDecisionRef());
            if (steps.put(id, new Step(envelope, Boolean.TRUE.equals(step.continueOnError()))) != null) {
                throw INVALID_REQUEST
                        .because("two operations have the id %s; give each its own".formatted(id))
                        .exception();
            }
        }
        return List.copyOf(steps.values());
    }
}
