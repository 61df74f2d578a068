package dev.paddock.operator.operation;

import dev.paddock.operator.artifact.Blob;
import dev.paddock.operator.ledger.Artifact;
import org.jspecify.annotations.Nullable;

/** Describes stored bytes as a run's artifact. */
final class Artifacts {
    private Artifacts() {}

    /** A file of the workspace, which stays exact. */
    static Artifact file(Run run, @Nullable String operationId, String kind, String path, Blob blob) {
        return of(run, operationId, kind, path, blob, "none");
    }

    /** Redacted bytes that belong to an operation, such as its standard output. */
    static Artifact stream(Run run, String operationId, String kind, Blob blob) {
        return of(run, operationId, kind, "operations/" + operationId + "/" + kind, blob, "redacted");
    }

    /** A picture of a page, in which nothing but a password field is masked. */
    static Artifact screenshot(Run run, String operationId, String name, Blob blob) {
        return file(run, operationId, "screenshot", "operations/%s/%s.png".formatted(operationId, name), blob);
    }

    static Artifact trace(Run run, @Nullable String operationId, String sessionId, Blob blob) {
        return of(run, operationId, "browser_trace", "browser/" + sessionId + "/trace.jsonl", blob, "redacted");
    }

    private static Artifact of(
            Run run, @Nullable String operationId, String kind, String path, Blob blob, String redactionLevel) {
        return Artifact.of(run.request, operationId, kind, path, blob.hash(), blob.size(), redactionLevel);
    }
}
