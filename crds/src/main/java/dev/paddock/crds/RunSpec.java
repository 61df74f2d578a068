package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(
        value =
                "unchanged(runnerManifest) && unchanged(sandboxModes) && unchanged(inputs) && unchanged(operations) && unchanged(interactive) && unchanged(idleTimeoutMs) && unchanged(startTimeoutMs) && unchanged(idempotencyKey) && unchanged(requestedBy)",
        message = "spec is immutable, but for cancel, close and ttlSecondsAfterFinished; create a new run")
@ValidationRule(
        value = "self.?interactive.orValue(false) || (has(self.operations) && size(self.operations) > 0)",
        message = "spec.operations must list an operation, unless the run is interactive")
public record RunSpec(
        @JsonPropertyDescription("The RunnerManifest, in the same namespace, to run under.")
        @Required
        @Size(max = 63)
        @Pattern("^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$")
        String runnerManifest,

        @JsonPropertyDescription(
                "At most one mode for files and one for the network. The default of each is the strictest that the manifest lists.")
        @Size(max = 6)
        @ValidationRule(
                value = "self.all(a, self.all(b, a == b || a.startsWith('network-') != b.startsWith('network-')))",
                message = "name at most one mode for files and one for the network")
        @Nullable
        List<Mode> sandboxModes,

        @JsonPropertyDescription("Read-only files to put in the workspace first.") @Size(max = 100) @Nullable
        List<Input> inputs,

        @JsonPropertyDescription(
                "Performed in order. The first that is not ok ends the run, unless it has continueOnError.")
        @Size(max = 100)
        @Nullable
        List<Step> operations,

        @JsonPropertyDescription("True keeps the run open for operations over the API.") @Nullable
        Boolean interactive,

        @JsonPropertyDescription(
                "An interactive run closes after this long without an operation. The default is 300000.")
        @Min(1)
        @Max(86_400_000)
        @Nullable
        Long idleTimeoutMs,

        @JsonPropertyDescription("How long a pod may take to start before the run fails. The default is 300000.")
        @Min(1)
        @Max(86_400_000)
        @Nullable
        Long startTimeoutMs,

        @JsonPropertyDescription("True ends an interactive run once the operations that have arrived are done.")
        @Nullable
        Boolean close,

        @JsonPropertyDescription("True ends the run now. Outputs so far are kept.") @Nullable
        Boolean cancel,

        @JsonPropertyDescription(
                "A later run of this Org with the same key does not run, and shows the first one's result.")
        @Size(min = 1, max = 253)
        @Nullable
        String idempotencyKey,

        @JsonPropertyDescription(
                "Who asked for the run. It must be the caller, and only that identity may send it operations.")
        @Size(min = 1, max = 512)
        @Nullable
        String requestedBy,

        @JsonPropertyDescription("Deletes the resource this long after the run ends. The ledger and artifacts stay.")
        @Min(0)
        @Max(315_360_000)
        @Nullable
        Long ttlSecondsAfterFinished) {

    @JsonInclude(JsonInclude.Include.NON_NULL)
    @ValidationRule(
            value =
                    "(has(self.text) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.artifactRef) ? 1 : 0) == 1",
            message = "an input has exactly one of text, configMapKeyRef and artifactRef")
    public record Input(
            @JsonPropertyDescription("Where it lies in the workspace: anywhere but in outputs, tmp and logs.")
            @Required
            @Size(min = 1, max = 4000)
            String path,

            @JsonPropertyDescription("The content itself.") @Nullable
            String text,

            @JsonPropertyDescription("A ConfigMap's data or binaryData.") @Nullable
            KeyRef configMapKeyRef,

            @JsonPropertyDescription("The hash of one of the Org's artifacts.") @Pattern(Api.DIGEST) @Nullable
            String artifactRef) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Step(
            @JsonPropertyDescription("A name that is unique in the run. The default is op-<position>.")
            @Pattern(LABEL)
            @Nullable
            String id,

            @JsonPropertyDescription("The operation's name, such as exec_argv.") @Required @Size(max = 128)
            String op,

            @JsonPropertyDescription("The operation's arguments.") @Nullable
            JsonNode args,

            @JsonPropertyDescription("Recorded with the operation. It grants nothing.") @Pattern(LABEL) @Nullable
            String correlationId,

            @JsonPropertyDescription("Recorded with the operation. It grants nothing.") @Pattern(LABEL) @Nullable
            String policyDecisionRef,

            @JsonPropertyDescription("True lets the run go on if this operation is not ok.") @Nullable
            Boolean continueOnError) {

        private static final String LABEL = "^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$";
    }
}
