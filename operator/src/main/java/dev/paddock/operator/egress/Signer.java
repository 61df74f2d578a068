package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.UPSTREAM_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.net.Headers;
import dev.paddock.core.net.Method;
import dev.paddock.core.net.Url;
import dev.paddock.core.policy.Credential;
import dev.paddock.core.policy.Credential.Basic;
import dev.paddock.core.policy.Credential.Header;
import dev.paddock.core.policy.Credential.Hmac;
import dev.paddock.core.policy.Credential.OAuth2;
import dev.paddock.operator.egress.Upstreams.Route;
import jakarta.inject.Singleton;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Matcher;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Turns a tool's credential into the headers of one request. */
@Singleton
final class Signer {
    /** {@code proof} is what the headers hold that the answer must not repeat. */
    record Signed(Map<String, String> headers, String secret, String proof) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Unsigned(Method method, Url url, byte[] body) {}

    private final Credentials credentials;
    private final OAuthTokens tokens;
    private final Clock clock;

    Signer(Credentials credentials, OAuthTokens tokens, Clock clock) {
        this.credentials = credentials;
        this.tokens = tokens;
        this.clock = clock;
    }

    Signed sign(Caller caller, Route route, Credential credential, Unsigned request, Cancellation cancellation) {
        String secret = credentials.secret(caller, credential.secret());
        return switch (credential) {
            case Header header -> {
                if (!Headers.isValue(secret)) {
                    throw UPSTREAM_ERROR
                            .because(header.secret() + " can't be sent in a header; it must be one line of ASCII")
                            .exception();
                }
                yield new Signed(Map.of(header.name(), header.prefix() + secret), secret, secret);
            }
            case Basic basic -> new Signed(Map.of("authorization", basic(basic.username(), secret)), secret, secret);
            case Hmac hmac -> hmac(hmac, secret, request);
            case OAuth2 oauth -> {
                String token = tokens.accessToken(caller, route, oauth, cancellation);
                yield new Signed(Map.of("authorization", "Bearer " + token), secret, token);
            }
        };
    }

    static String basic(String user, String password) {
        return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    private Signed hmac(Hmac hmac, String key, Unsigned request) {
        String timestamp = Long.toString(clock.instant().getEpochSecond());
        Mac mac = mac(key.getBytes(UTF_8));
        Matcher placeholder = Hmac.PLACEHOLDER.matcher(hmac.message());
        int done = 0;
        while (placeholder.find()) {
            mac.update(hmac.message().substring(done, placeholder.start()).getBytes(UTF_8));
            mac.update(
                    switch (placeholder.group(1)) {
                        case "timestamp" -> timestamp.getBytes(UTF_8);
                        case "method" -> request.method().name().getBytes(UTF_8);
                        case "target" -> request.url().target().getBytes(UTF_8);
                        default -> request.body();
                    });
            done = placeholder.end();
        }
        byte[] bytes = mac.doFinal(hmac.message().substring(done).getBytes(UTF_8));
        String signature = hmac.base64()
                ? Base64.getEncoder().encodeToString(bytes)
                : HexFormat.of().formatHex(bytes);
        return new Signed(
                Map.of(hmac.header(), hmac.prefix() + signature, hmac.timestampHeader(), timestamp), key, signature);
    }

    static Mac mac(byte[] key) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
