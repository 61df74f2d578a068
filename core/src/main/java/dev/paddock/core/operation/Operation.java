package dev.paddock.core.operation;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.manifest.NetworkMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an agent may ask for. The components of each record are its {@code args}, normalised and with defaults. */
public sealed interface Operation {
    record ArtifactRead(WorkspacePath path, long maxBytes, long offset) implements Operation {}

    /** Exactly one of the three kinds of content is set. */
    record ArtifactWrite(
            WorkspacePath path,
            @Nullable String content,
            @Nullable String contentBase64,
            @Nullable Digest contentRef,
            long maxBytes)
            implements Operation {}

    record ArtifactList(WorkspacePath path, boolean recursive) implements Operation {}

    record ExecArgv(
            List<String> argv,
            WorkspacePath cwd,
            String stdin,
            NetworkMode network,
            List<String> tools,
            long timeoutMs,
            long maxOutputBytes)
            implements Operation {}

    default String name() {
        return switch (this) {
            case ArtifactRead _ -> "artifact_read";
            case ArtifactWrite _ -> "artifact_write";
            case ArtifactList _ -> "artifact_list";
            case ExecArgv _ -> "exec_argv";
        };
    }

    default ObjectNode args() {
        return Json.MAPPER.valueToTree(this);
    }
}
