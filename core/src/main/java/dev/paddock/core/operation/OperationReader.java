package dev.paddock.core.operation;

import static dev.paddock.core.Reason.UNKNOWN_OP;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Fields;
import dev.paddock.core.Names;
import dev.paddock.core.Text;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.manifest.NetworkMode;
import dev.paddock.core.operation.Operation.ArtifactList;
import dev.paddock.core.operation.Operation.ArtifactRead;
import dev.paddock.core.operation.Operation.ArtifactWrite;
import dev.paddock.core.operation.Operation.BrowserStep;
import dev.paddock.core.operation.Operation.ExecArgv;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/** Turns an envelope into a typed operation, filling in defaults and lowering limits to the manifest's. */
public final class OperationReader {
    private static final long DEFAULT_READ_BYTES = 1 << 20;
    private static final long DEFAULT_STEP_MILLIS = 30_000;
    private static final int MAX_BROWSER_CHARS = 64 << 10;
    private static final String BIN = "^/runtime/bin/(?=[^/]+$)";

    private OperationReader() {}

    public static Operation read(Envelope envelope, Manifest manifest) {
        JsonNode args = envelope.args();
        return switch (envelope.op()) {
            case "artifact_read" -> artifactRead(args, manifest);
            case "artifact_write" -> artifactWrite(args);
            case "artifact_list" -> artifactList(args);
            case "exec_argv" -> execArgv(args, manifest);
            case "http_request" -> HttpRequest.read(args, manifest.maxRuntime().toMillis());
            case "browser_step" -> browserStep(args, manifest);
            default ->
                throw UNKNOWN_OP
                        .because("there is no operation %s; manifest %s allows %s"
                                .formatted(
                                        Text.quoted(envelope.op()),
                                        manifest.name(),
                                        Names.listed(manifest.allowedOps())))
                        .exception();
        };
    }

    private static ArtifactRead artifactRead(JsonNode args, Manifest manifest) {
        var fields = new Fields(args, "args", "path", "maxBytes", "offset");
        return new ArtifactRead(
                fields.parsed("path", WorkspacePath::parse),
                Math.min(fields.integer("maxBytes", 1).orElse(DEFAULT_READ_BYTES), manifest.maxOutputBytes()),
                fields.integer("offset", 0).orElse(0));
    }

    private static ArtifactWrite artifactWrite(JsonNode args) {
        var fields = new Fields(args, "args", "path", "content", "contentBase64", "contentRef", "maxBytes");
        WorkspacePath path = fields.parsed("path", WorkspacePath::parse);
        if (Stream.of("content", "contentBase64", "contentRef")
                        .flatMap(name -> fields.node(name).stream())
                        .count()
                != 1) {
            throw fields.invalid("content", "or contentBase64 or contentRef must be given, and only one of them");
        }
        return new ArtifactWrite(
                path,
                fields.optionalText("content").orElse(null),
                fields.optionalText("contentBase64")
                        .map(text -> base64(text, fields))
                        .orElse(null),
                fields.optionalParsed("contentRef", Digest::parse).orElse(null),
                fields.integer("maxBytes", 0).orElse(Fields.MAX_INTEGER));
    }

    private static ArtifactList artifactList(JsonNode args) {
        var fields = new Fields(args, "args", "path", "recursive");
        return new ArtifactList(
                fields.optionalParsed("path", WorkspacePath::parse).orElse(WorkspacePath.ROOT),
                fields.flag("recursive"));
    }

    private static ExecArgv execArgv(JsonNode args, Manifest manifest) {
        var fields =
                new Fields(args, "args", "argv", "cwd", "stdin", "network", "tools", "timeoutMs", "maxOutputBytes");
        List<String> argv = fields.list("argv", OperationReader::argument);
        if (argv.isEmpty()) {
            throw fields.invalid("argv", "must list the executable and then its arguments");
        }
        // One spelling of the executable, or a rule on argv[0] could be sidestepped.
        String executable = argv.getFirst().replaceFirst(BIN, "");
        long maxRuntimeMs = manifest.maxRuntime().toMillis();
        return new ExecArgv(
                Stream.concat(Stream.of(executable), argv.stream().skip(1)).toList(),
                fields.optionalParsed("cwd", WorkspacePath::parse).orElse(WorkspacePath.ROOT),
                fields.optionalText("stdin").orElse(""),
                NetworkMode.read(fields, "network").orElse(NetworkMode.OFF),
                fields.texts("tools"),
                Math.min(fields.integer("timeoutMs", 1).orElse(maxRuntimeMs), maxRuntimeMs),
                Math.min(
                        fields.integer("maxOutputBytes", 1).orElse(manifest.maxOutputBytes()),
                        manifest.maxOutputBytes()));
    }

    private static BrowserStep browserStep(JsonNode args, Manifest manifest) {
        var fields = new Fields(
                args, "args", "sessionId", "action", "url", "selector", "text", "timeoutMs", "requiresApproval");
        BrowserAction action = fields.parsed("action", text -> Names.parse(BrowserAction.class, text));
        for (String name : action.required()) {
            // An empty text clears a field.
            if (fields.optionalText(name)
                    .filter(value -> name.equals("text") || !value.isBlank())
                    .isEmpty()) {
                throw fields.missing(name);
            }
        }
        for (String name : List.of("selector", "text")) {
            String value = fields.optionalText(name).orElse("");
            if (!value.isEmpty() && !action.takes(name)) {
                throw fields.invalid(name, "does not apply to the action " + action);
            }
            if (value.length() > MAX_BROWSER_CHARS) {
                throw fields.invalid(name, "has more than %d characters".formatted(MAX_BROWSER_CHARS));
            }
        }
        return new BrowserStep(
                fields.parsed("sessionId", Envelope::label),
                action,
                fields.optionalParsed("url", url -> url.isEmpty() ? url : BrowserStep.address(url))
                        .orElse(""),
                fields.optionalText("selector").orElse(""),
                fields.optionalText("text").orElse(""),
                Math.min(
                        fields.integer("timeoutMs", 1).orElse(DEFAULT_STEP_MILLIS),
                        manifest.maxRuntime().toMillis()),
                fields.flag("requiresApproval"));
    }

    private static String argument(String text) {
        if (text.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("an argument can't hold a NUL");
        }
        return text;
    }

    /** Tools wrap base64 in lines. The value is never echoed, since it is content. */
    private static String base64(String text, Fields fields) {
        try {
            return Base64.getEncoder().encodeToString(Base64.getDecoder().decode(text.replaceAll("\\s", "")));
        } catch (IllegalArgumentException _) {
            throw fields.invalid("contentBase64", "is not base64");
        }
    }
}
