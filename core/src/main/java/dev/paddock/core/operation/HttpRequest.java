package dev.paddock.core.operation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.net.Method;
import dev.paddock.core.net.Url;
import java.util.Base64;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A request to a tool or to a URL. What doesn't apply is empty and not absent, so that one rule can judge both kinds.
 *
 * @param path beneath the tool's URL, or the URL's whole path
 * @param bodyBase64 set in place of {@code body} when that isn't UTF-8
 */
public record HttpRequest(
        String profile,
        String url,
        String host,
        Method method,
        String path,
        String query,
        Map<String, String> headers,
        String body,
        @Nullable String bodyBase64,
        long timeoutMs)
        implements Operation {

    /** Reads {@code args} whose {@code requestRef}, if they had one, has been {@linkplain #inlined inlined}. */
    public static HttpRequest read(JsonNode args, long maxTimeoutMs) {
        return new HttpRequestReader(args).read(maxTimeoutMs);
    }

    /** The {@code args} with those that their {@code requestRef} holds in its place. */
    public static JsonNode inlined(JsonNode args, Function<Digest, byte[]> artifacts) {
        return new HttpRequestReader(args).inlined(artifacts);
    }

    /** What a child asks of its HTTP proxy, which sees no more of it than this. A tunnel has the method CONNECT. */
    public static HttpRequest relayed(Method method, Url url, long timeoutMs) {
        return new HttpRequest(
                "",
                url.toString(),
                url.endpoint().host().toString(),
                method,
                url.path(),
                url.query(),
                Map.of(),
                "",
                null,
                timeoutMs);
    }

    public boolean callsTool() {
        return !profile.isEmpty();
    }

    public byte[] bodyBytes() {
        return bodyBase64 == null ? body.getBytes(UTF_8) : Base64.getDecoder().decode(bodyBase64);
    }
}
