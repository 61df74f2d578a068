package dev.paddock.operator.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.paddock.core.Digest;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An artifact of a run.
 *
 * @param path its path in the workspace, or for a stream the operation's id and the stream's name
 * @param kind input, output, log, stdout, stderr, content, body, text, screenshot, browser_trace, argument or denial_report
 * @param redactionLevel {@code none} for a file, which stays exact, and {@code redacted} for a stream
 * @param url where the API serves its bytes
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Artifact(
        String path,
        String kind,
        String label,
        Digest hash,
        long size,
        String redactionLevel,
        String url,
        Map<String, String> metadata,
        String runId,
        @Nullable String operationId) {
    /** Inputs are in the chain and are kept, but are not among what a run has left. */
    public static final String INPUT = "input";

    public static final String DENIAL_REPORT = "denial_report";

    public static Artifact of(
            RunRecord.Request run,
            @Nullable String operationId,
            String kind,
            String path,
            Digest hash,
            long size,
            String redactionLevel) {
        return new Artifact(
                path,
                kind,
                path.substring(path.lastIndexOf('/') + 1),
                hash,
                size,
                redactionLevel,
                "/v1/orgs/%s/artifacts/%s".formatted(run.org(), hash),
                Map.of("run", run.name(), "manifest", run.manifest()),
                run.id(),
                operationId);
    }
}
