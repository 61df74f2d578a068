package dev.paddock.core.operation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.manifest.NetworkMode;
import dev.paddock.core.net.Url;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an agent may ask for. The components of each record are its {@code args}, normalised and with defaults. */
public sealed interface Operation
        permits Operation.ArtifactRead,
                Operation.ArtifactWrite,
                Operation.ArtifactList,
                Operation.ExecArgv,
                Operation.BrowserStep,
                HttpRequest {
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

    /**
     * What doesn't apply to the action is empty.
     *
     * @param url where to navigate, or for any other action the page that it is for
     */
    record BrowserStep(
            String sessionId,
            BrowserAction action,
            String url,
            String selector,
            String text,
            long timeoutMs,
            boolean requiresApproval)
            implements Operation {

        /** A URL in its one spelling, but with its fragment, which to a page is part of where it is. */
        public static String address(String text) {
            int fragment = text.indexOf('#');
            return Url.parse(text) + (fragment < 0 ? "" : text.substring(fragment));
        }

        public BrowserStep at(String page) {
            return new BrowserStep(sessionId, action, page, selector, text, timeoutMs, requiresApproval);
        }

        public BrowserStep typing(String other) {
            return new BrowserStep(sessionId, action, url, selector, other, timeoutMs, requiresApproval);
        }
    }

    default String name() {
        return switch (this) {
            case ArtifactRead _ -> "artifact_read";
            case ArtifactWrite _ -> "artifact_write";
            case ArtifactList _ -> "artifact_list";
            case ExecArgv _ -> "exec_argv";
            case HttpRequest _ -> "http_request";
            case BrowserStep _ -> "browser_step";
        };
    }

    /** The bytes that it writes or sends, but for those that a {@code contentRef} names. */
    default long inlineSize() {
        return switch (this) {
            case ArtifactRead _, ArtifactList _ -> 0;
            case ArtifactWrite write ->
                write.contentBase64() != null
                        ? Base64.getDecoder().decode(write.contentBase64()).length
                        : requireNonNullElse(write.content(), "").getBytes(UTF_8).length;
            case ExecArgv exec -> exec.stdin().getBytes(UTF_8).length;
            case HttpRequest request -> request.bodyBytes().length;
            case BrowserStep step -> step.text().getBytes(UTF_8).length;
        };
    }

    default ObjectNode args() {
        return Json.MAPPER.valueToTree(this);
    }
}
