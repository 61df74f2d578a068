package dev.paddock.core.policy;

import static dev.paddock.core.Reason.TOOL_NOT_ALLOWED;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Fields;
import dev.paddock.core.Names;
import dev.paddock.core.Refusal;
import dev.paddock.core.Text;
import dev.paddock.core.net.CaBundle;
import dev.paddock.core.net.Headers;
import dev.paddock.core.net.Method;
import dev.paddock.core.net.ToolPath;
import dev.paddock.core.net.Url;
import dev.paddock.core.redact.FieldPath;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * An upstream API that agents may call through the gateway.
 *
 * @param paths the paths that may be called, each with all beneath it
 * @param headers sent with every request, whatever the caller sets
 * @param allowedHeaders what a caller may set besides the usual headers
 */
public record Tool(
        String name,
        String description,
        Url url,
        CaBundle caBundle,
        List<Method> methods,
        List<ToolPath> paths,
        Map<String, String> headers,
        List<String> allowedHeaders,
        Optional<Credential> credential,
        List<FieldPath> redact,
        OptionalLong requestsPerMinute,
        Duration timeout) {

    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,63}");

    /** Others could change the method or the path behind a rule's back, or fetch a credential's echo in pieces. */
    private static final Set<String> USUAL_HEADERS = Set.of(
            "accept",
            "accept-language",
            "content-type",
            "idempotency-key",
            "if-match",
            "if-modified-since",
            "if-none-match",
            "if-unmodified-since",
            "user-agent");

    static Tool read(JsonNode tree, String path) {
        var fields = new Fields(
                tree,
                path,
                "name",
                "description",
                "url",
                "caBundle",
                "methods",
                "paths",
                "headers",
                "allowedHeaders",
                "credential",
                "redact",
                "requestsPerMinute",
                "timeoutMs");
        if (!NAME.matcher(fields.text("name")).matches()) {
            throw fields.invalid("name", "must be up to 64 letters, digits, underscores and hyphens");
        }
        return new Tool(
                fields.text("name"),
                fields.optionalText("description").orElse(""),
                fields.parsed("url", Url::parse),
                fields.optionalParsed("caBundle", CaBundle::parse).orElse(CaBundle.PUBLIC),
                fields.node("methods").isPresent()
                        ? fields.list("methods", Method::parse)
                        : List.of(Method.GET, Method.HEAD),
                fields.node("paths").isPresent() ? fields.list("paths", ToolPath::parse) : List.of(ToolPath.parse("/")),
                fields.map("headers", Headers::name, Headers::value),
                fields.list("allowedHeaders", Headers::name),
                fields.node("credential").map(_ -> Credential.read(fields)),
                fields.list("redact", FieldPath::parse),
                fields.integer("requestsPerMinute", 1),
                Duration.ofMillis(fields.integer("timeoutMs", 1).orElse(DEFAULT_TIMEOUT.toMillis())));
    }

    public boolean takesHeader(String header) {
        return USUAL_HEADERS.contains(header) || allowedHeaders.contains(header);
    }

    /** Why the tool's limits rule a request out, if they do. */
    public Optional<Refusal> refusal(Method method, ToolPath path, Collection<String> headerNames) {
        if (!methods.contains(method)) {
            return refuse("the method %s; it allows %s".formatted(method, Names.listed(methods)));
        }
        if (paths.stream().noneMatch(path::within)) {
            return refuse("the path %s; it allows %s".formatted(Text.quoted(path.toString()), Names.listed(paths)));
        }
        return headerNames.stream()
                .filter(header -> !takesHeader(header))
                .findFirst()
                .flatMap(header -> refuse("the header %s; the Org can list it in allowedHeaders".formatted(header)));
    }

    private Optional<Refusal> refuse(String what) {
        return Optional.of(TOOL_NOT_ALLOWED.because("tool %s does not allow %s".formatted(name, what)));
    }
}
