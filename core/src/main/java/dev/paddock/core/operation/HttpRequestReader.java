package dev.paddock.core.operation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Fields;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import dev.paddock.core.net.Headers;
import dev.paddock.core.net.Method;
import dev.paddock.core.net.Query;
import dev.paddock.core.net.ToolPath;
import dev.paddock.core.net.Url;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** Brings the {@code args} of an {@code http_request} into the one spelling that is judged, shown and sent. */
final class HttpRequestReader {
    private static final int MAX_HEADERS = 50;

    private final JsonNode args;
    private final Fields fields;

    HttpRequestReader(JsonNode args) {
        this.args = args;
        this.fields = new Fields(
                args,
                "args",
                "profile",
                "url",
                "method",
                "path",
                "query",
                "headers",
                "body",
                "bodyBase64",
                "requestRef",
                "timeoutMs");
    }

    JsonNode inlined(Function<Digest, byte[]> artifacts) {
        Optional<Digest> ref = fields.optionalParsed("requestRef", Digest::parse);
        if (ref.isEmpty()) {
            return args;
        }
        ObjectNode held = object(artifacts.apply(ref.get()))
                .filter(object -> !object.has("requestRef"))
                .orElseThrow(() -> fields.invalid(
                        "requestRef",
                        "must name an artifact that holds args as a JSON object, without a requestRef of its own"));
        args.forEachEntry((name, value) -> {
            if (!held.has(name) || held.get(name).equals(value)) {
                held.set(name, value);
            } else {
                throw fields.invalid(name, "has another value in the artifact that requestRef names; give it once");
            }
        });
        return held.without("requestRef");
    }

    HttpRequest read(long maxTimeoutMs) {
        if (fields.node("requestRef").isPresent()) {
            throw fields.invalid("requestRef", "can't be looked up here; write the request out");
        }
        String profile = fields.optionalText("profile").orElse("");
        Optional<Url> given = fields.optionalParsed("url", Url::parse);
        if (profile.isEmpty() == given.isEmpty()) {
            throw fields.invalid("profile", "(a tool) or url must be given, and only one of them");
        }
        if (given.isPresent() && fields.node("path").isPresent()) {
            throw fields.invalid("path", "goes with profile; put it in the url");
        }
        String query = Query.join(
                given.map(Url::query)
                        .or(() -> fields.optionalParsed("path", path -> Query.parse(part(path, 1))))
                        .orElse(""),
                query());
        Optional<Url> url = given.map(base -> new Url(base.secure(), base.endpoint(), base.path(), query));
        var headers = new TreeMap<>(fields.map("headers", Headers::name, Headers::value));
        if (headers.size() > MAX_HEADERS) {
            throw fields.invalid("headers", "may have at most " + MAX_HEADERS + " entries");
        }
        if (fields.node("body").filter(JsonNode::isContainerNode).isPresent()) {
            headers.putIfAbsent("content-type", "application/json");
        }
        Method method = fields.optionalParsed("method", Method::parse).orElse(Method.GET);
        byte[] body = body();
        if (body.length > 0 && !method.writes()) {
            throw fields.invalid(
                    "body", "can't go with the method %s; name another method, such as POST".formatted(method));
        }
        Optional<String> text = Text.utf8(body);
        return new HttpRequest(
                profile,
                url.map(Url::toString).orElse(""),
                url.map(to -> to.endpoint().host().toString()).orElse(""),
                method,
                url.map(Url::path)
                        .or(() -> fields.optionalParsed(
                                "path", path -> ToolPath.parse(part(path, 0)).toString()))
                        .orElse("/"),
                query,
                headers,
                text.orElse(""),
                text.isPresent() ? null : Base64.getEncoder().encodeToString(body),
                Math.min(fields.integer("timeoutMs", 1).orElse(maxTimeoutMs), maxTimeoutMs));
    }

    /** What precedes a path's question mark, or what follows it. */
    private static String part(String path, int index) {
        String[] parts = path.split("\\?", 2);
        return index < parts.length ? parts[index] : "";
    }

    /** A string, or an object whose values are strings, whole numbers, booleans or lists of them. */
    private String query() {
        Optional<JsonNode> object = fields.node("query").filter(JsonNode::isObject);
        if (object.isEmpty()) {
            return fields.optionalParsed("query", Query::parse).orElse("");
        }
        var pairs = new ArrayList<String>();
        try {
            object.get().forEachEntry((name, values) -> {
                for (JsonNode value : values.isArray() ? values : List.of(values)) {
                    if (!value.isTextual() && !value.isIntegralNumber() && !value.isBoolean()) {
                        throw fields.invalid("query[" + Text.quoted(name) + "]", "must be a string; put it in quotes");
                    }
                    pairs.add(Query.pair(name, value.asText()));
                }
            });
            return Query.parse(String.join("&", pairs));
        } catch (IllegalArgumentException e) {
            throw fields.invalid("query", "can't be sent: " + e.getMessage());
        }
    }

    /** No message quotes the body, since it is content. */
    private byte[] body() {
        Optional<JsonNode> body = fields.node("body");
        Optional<String> base64 = fields.optionalText("bodyBase64");
        if (body.isPresent() && base64.isPresent()) {
            throw fields.invalid("body", "and bodyBase64 exclude each other");
        }
        if (base64.isPresent()) {
            try {
                return Base64.getDecoder().decode(base64.get().replaceAll("\\s", ""));
            } catch (IllegalArgumentException _) {
                throw fields.invalid("bodyBase64", "is not base64");
            }
        }
        if (body.filter(JsonNode::isContainerNode).isPresent()) {
            return Json.bytes(body.get());
        }
        String text = fields.optionalText("body").orElse("");
        if (!UTF_8.newEncoder().canEncode(text)) {
            throw fields.invalid("body", "holds half a character; send bytes as bodyBase64");
        }
        return text.getBytes(UTF_8);
    }

    private static Optional<ObjectNode> object(byte[] json) {
        try {
            return Json.MAPPER.readTree(json) instanceof ObjectNode object ? Optional.of(object) : Optional.empty();
        } catch (IOException _) {
            return Optional.empty();
        }
    }
}
