package dev.paddock.core.policy;

import dev.paddock.core.Fields;
import dev.paddock.core.net.Headers;
import dev.paddock.core.net.Url;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How the gateway proves itself to a tool's upstream. A credential names Secrets and never holds their values. */
public sealed interface Credential {
    /** A bearer token is the header {@code authorization} with a prefix. */
    record Header(String name, String prefix, SecretKeyRef secret) implements Credential {}

    record Basic(String username, SecretKeyRef secret) implements Credential {}

    /** An HMAC-SHA256 of {@code message}, once its placeholders have been filled in from the request. */
    record Hmac(
            String header, String prefix, boolean base64, String timestampHeader, String message, SecretKeyRef secret)
            implements Credential {
        public static final Pattern PLACEHOLDER = Pattern.compile("\\{(timestamp|method|target|body)}");
    }

    /**
     * An access token from an OAuth 2 server.
     *
     * @param secret the client's secret
     * @param refreshToken the first refresh token; without one the grant is client credentials
     */
    record OAuth2(
            Url tokenUrl,
            String clientId,
            SecretKeyRef secret,
            boolean secretInBody,
            List<String> scopes,
            Optional<SecretKeyRef> refreshToken)
            implements Credential {}

    SecretKeyRef secret();

    default List<SecretKeyRef> secrets() {
        return this instanceof OAuth2 oauth
                ? Stream.concat(Stream.of(secret()), oauth.refreshToken().stream())
                        .toList()
                : List.of(secret());
    }

    static Credential read(Fields tool) {
        String[] kinds = {"bearer", "header", "basic", "hmac", "oauth2"};
        Fields credential = tool.object("credential", kinds);
        List<String> given = Stream.of(kinds)
                .filter(kind -> credential.node(kind).isPresent())
                .toList();
        if (given.size() != 1) {
            throw tool.invalid("credential", "must have exactly one of " + String.join(", ", kinds));
        }
        return switch (given.getFirst()) {
            case "bearer" ->
                new Header("authorization", "Bearer ", secret(credential.object("bearer", "secretKeyRef")));
            case "header" -> header(credential.object("header", "name", "prefix", "secretKeyRef"));
            case "basic" -> basic(credential.object("basic", "username", "secretKeyRef"));
            case "hmac" ->
                hmac(credential.object(
                        "hmac", "header", "prefix", "base64", "timestampHeader", "message", "secretKeyRef"));
            default ->
                oauth2(credential.object(
                        "oauth2", "tokenUrl", "clientId", "secretKeyRef", "secretInBody", "scopes", "refreshToken"));
        };
    }

    private static Header header(Fields fields) {
        return new Header(fields.parsed("name", Headers::name), prefix(fields), secret(fields));
    }

    private static String prefix(Fields fields) {
        String prefix = fields.optionalText("prefix").orElse("");
        if (!Headers.isValue(prefix)) {
            throw fields.invalid("prefix", "must be one line of ASCII");
        }
        return prefix;
    }

    private static Basic basic(Fields fields) {
        if (fields.text("username").contains(":")) {
            throw fields.invalid("username", "can't hold a colon");
        }
        return new Basic(fields.text("username"), secret(fields));
    }

    private static Hmac hmac(Fields fields) {
        String message = fields.optionalText("message").orElse("{timestamp}\n{method}\n{target}\n{body}");
        if (Hmac.PLACEHOLDER.matcher(message).replaceAll("").contains("{")) {
            throw fields.invalid(
                    "message", "may hold only the placeholders {timestamp}, {method}, {target} and {body}");
        }
        return new Hmac(
                fields.optionalParsed("header", Headers::name).orElse("x-signature"),
                prefix(fields),
                fields.flag("base64"),
                fields.optionalParsed("timestampHeader", Headers::name).orElse("x-timestamp"),
                message,
                secret(fields));
    }

    private static OAuth2 oauth2(Fields fields) {
        return new OAuth2(
                fields.parsed("tokenUrl", Url::parse),
                fields.text("clientId"),
                secret(fields),
                fields.flag("secretInBody"),
                fields.texts("scopes"),
                fields.node("refreshToken").map(_ -> secret(fields.object("refreshToken", "secretKeyRef"))));
    }

    private static SecretKeyRef secret(Fields owner) {
        return SecretKeyRef.read(owner, "secretKeyRef");
    }
}
