package dev.paddock.crds;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_NULL)
public record RunStatus(
        @JsonPropertyDescription("The generation that this status describes.")
        Long observedGeneration,

        @JsonPropertyDescription("Pending, Running, AwaitingApproval, Succeeded, Failed, Rejected or Cancelled.")
        String phase,

        @JsonPropertyDescription("Why the run waits, or did not succeed.") @Nullable
        String reason,

        @JsonPropertyDescription("What happened, and what to do.") @Nullable
        String message,

        @JsonPropertyDescription("The run's id in the ledger.") @Nullable
        String runId,

        @JsonPropertyDescription("When the run got its pod.") @Nullable
        String startedAt,

        @JsonPropertyDescription("When the run ended.") @Nullable
        String finishedAt,

        @JsonPropertyDescription("The modes that the run is under.") @Nullable
        List<String> sandboxModes,

        @JsonPropertyDescription("What ran it.") @Nullable Runner runner,

        @JsonPropertyDescription("How many operations have a result.")
        Long operationCount,

        @JsonPropertyDescription("The results, or the last 100 of them. The ledger has them whole.")
        List<Step> operations,

        @JsonPropertyDescription("How many artifacts the run has left.")
        Long artifactCount,

        @JsonPropertyDescription("The artifacts, or as many as fit. The API lists them all.")
        List<Artifact> artifacts,

        @JsonPropertyDescription("Ready, Complete, Failed, and Reconciling or Stalled.")
        List<Condition> conditions) {

    /** The same status, for a later generation of a run that has finished. */
    public RunStatus observing(long generation) {
        List<Condition> observed = requireNonNullElse(conditions, List.<Condition>of()).stream()
                .map(old -> new Condition(
                        old.type(), old.status(), old.reason(), old.message(), generation, old.lastTransitionTime()))
                .toList();
        return new RunStatus(
                generation,
                phase,
                reason,
                message,
                runId,
                startedAt,
                finishedAt,
                sandboxModes,
                runner,
                operationCount,
                operations,
                artifactCount,
                artifacts,
                observed);
    }

    public record Runner(
            @JsonPropertyDescription("The pod's name.") String pod,
            @JsonPropertyDescription("The image's digest.") String runnerHash,

            @JsonPropertyDescription("The hash of the manifest.")
            String manifestHash,

            @JsonPropertyDescription("The hash of the policy that the manifest is signed for.")
            String policyHash) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Step(
            @JsonPropertyDescription("The operation's id.") String id,

            @JsonPropertyDescription("The operation's name.")
            String op,

            @JsonPropertyDescription("ok, failed or denied.")
            String status,

            @JsonPropertyDescription("Why it is not ok.") @Nullable
            String reason,

            @JsonPropertyDescription("What happened, and what to do.") @Nullable
            String message,

            @JsonPropertyDescription("The policy rule that denied it.") @Nullable
            String rule,

            @JsonPropertyDescription("The child's exit code.") @Nullable
            Integer exitCode,

            @JsonPropertyDescription("The upstream's HTTP status.") @Nullable
            Integer httpStatus,

            @JsonPropertyDescription("How long it took.") @Nullable
            Long durationMs,

            @JsonPropertyDescription("The number of bytes read or written.") @Nullable
            Long size,

            @JsonPropertyDescription("The hash of the bytes read or written.") @Nullable
            String hash,

            @JsonPropertyDescription("A redacted excerpt of standard output.") @Nullable
            String stdout,

            @JsonPropertyDescription("A redacted excerpt of standard error.") @Nullable
            String stderr,

            @JsonPropertyDescription("A redacted excerpt of what was read, or the paths that were listed.") @Nullable
            String content,

            @JsonPropertyDescription("A redacted excerpt of the upstream's answer.") @Nullable
            String body) {}

    public record Artifact(
            @JsonPropertyDescription("Its path in the workspace, or the name of the stream.")
            String path,

            @JsonPropertyDescription("The hash by which it is fetched.")
            String hash,

            @JsonPropertyDescription("Its size in bytes.") Long size) {}
}
