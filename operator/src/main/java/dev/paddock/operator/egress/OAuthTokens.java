package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.OUTCOME_UNKNOWN;
import static dev.paddock.core.Reason.UPSTREAM_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.RefusedException;
import dev.paddock.core.net.Headers;
import dev.paddock.core.net.Percent;
import dev.paddock.core.net.Query;
import dev.paddock.core.policy.Credential.OAuth2;
import dev.paddock.core.policy.SecretKeyRef;
import dev.paddock.operator.egress.Upstreams.Request;
import dev.paddock.operator.egress.Upstreams.Route;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;

/** Fetches OAuth 2 access tokens, and reuses each until it is about to expire or its Secrets change. */
@Singleton
final class OAuthTokens {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final Duration DEFAULT_LIFE = Duration.ofMinutes(10);
    private static final Duration MAX_LIFE = Duration.ofHours(12);
    private static final int MAX_ANSWER_BYTES = 64 * 1024;

    /** RFC 6749's error codes. Nothing else from the token endpoint is shown, since it may hold tokens. */
    private static final Set<String> ERRORS = Set.of(
            "invalid_request",
            "invalid_client",
            "invalid_grant",
            "unauthorized_client",
            "unsupported_grant_type",
            "invalid_scope");

    private record Key(String namespace, OAuth2 credential, Digest secrets) {}

    private record Token(String value, Instant renewAt) {}

    private final Upstreams upstreams;
    private final Credentials credentials;
    private final RefreshTokens refreshTokens;
    private final Clock clock;
    private final Cache<Key, Token> tokens =
            Caffeine.newBuilder().expireAfterWrite(MAX_LIFE).build();
    private final Map<Key, CompletableFuture<Token>> fetches = new ConcurrentHashMap<>();

    OAuthTokens(Upstreams upstreams, Credentials credentials, RefreshTokens refreshTokens, Clock clock) {
        this.upstreams = upstreams;
        this.credentials = credentials;
        this.refreshTokens = refreshTokens;
        this.clock = clock;
    }

    /** Callers share one fetch. It goes on when they give up, or a refresh token that it rotates would be lost. */
    String accessToken(Caller caller, Route route, OAuth2 oauth, Cancellation cancellation) {
        List<String> secrets = oauth.secrets().stream()
                .map(ref -> credentials.secret(caller, ref))
                .toList();
        var key = new Key(caller.namespace(), oauth, Digest.of(Json.bytes(secrets)));
        Optional<Token> kept = fresh(key);
        if (kept.isPresent()) {
            return kept.get().value();
        }
        var own = new CompletableFuture<Token>();
        CompletableFuture<Token> running = fetches.putIfAbsent(key, own);
        if (running == null) {
            Thread.startVirtualThread(() -> {
                try {
                    Token token = fresh(key).orElseGet(() -> fetch(caller, route, oauth, secrets));
                    tokens.put(key, token);
                    fetches.remove(key);
                    own.complete(token);
                } catch (RuntimeException e) {
                    fetches.remove(key);
                    own.completeExceptionally(e);
                }
            });
        }
        CompletableFuture<Token> wait = (running == null ? own : running).copy();
        try (var _ = cancellation.onCancel(() ->
                wait.completeExceptionally(cancellation.refusal().orElseThrow().exception()))) {
            return wait.join().value();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RefusedException refused ? refused : e;
        }
    }

    /** Forgets a token that the upstream has turned down. */
    void discard(String accessToken) {
        tokens.asMap().values().removeIf(token -> token.value().equals(accessToken));
    }

    private Optional<Token> fresh(Key key) {
        return Optional.ofNullable(tokens.getIfPresent(key))
                .filter(token -> clock.instant().isBefore(token.renewAt()));
    }

    private Token fetch(Caller caller, Route route, OAuth2 oauth, List<String> secrets) {
        Instant asked = clock.instant();
        var answers = new ArrayList<JsonNode>();
        if (oauth.refreshToken().isPresent()) {
            SecretKeyRef seed = oauth.refreshToken().get();
            UnaryOperator<String> rotation = current -> {
                credentials.remember(caller, "refresh " + seed, current);
                answers.add(ask(route, oauth, secrets.getFirst(), "refresh_token", Optional.of(current)));
                String next = answers.getFirst().path("refresh_token").asText("");
                credentials.remember(caller, "refresh " + seed, next);
                return next.isBlank() ? current : next;
            };
            refreshTokens.rotate(caller.namespace(), seed, secrets.getLast(), rotation);
        } else {
            answers.add(ask(route, oauth, secrets.getFirst(), "client_credentials", Optional.empty()));
        }
        String token = answers.getFirst().path("access_token").asText("");
        if (token.isBlank() || !Headers.isValue(token)) {
            throw failed(oauth, "gave no usable access_token");
        }
        credentials.remember(caller, "access " + oauth, token);
        long life = Math.clamp(
                answers.getFirst().path("expires_in").asLong(DEFAULT_LIFE.toSeconds()), 0, MAX_LIFE.toSeconds());
        return new Token(token, asked.plusMillis(life * 900));
    }

    private JsonNode ask(Route route, OAuth2 oauth, String clientSecret, String grant, Optional<String> refreshToken) {
        var form = new ArrayList<>(List.of(Query.pair("grant_type", grant)));
        refreshToken.ifPresent(token -> form.add(Query.pair("refresh_token", token)));
        if (!oauth.scopes().isEmpty()) {
            form.add(Query.pair("scope", String.join(" ", oauth.scopes())));
        }
        var headers = new HashMap<>(Map.of("accept", "application/json"));
        if (oauth.secretInBody()) {
            form.add(Query.pair("client_id", oauth.clientId()));
            form.add(Query.pair("client_secret", clientSecret));
        } else {
            headers.put("authorization", Signer.basic(Percent.encode(oauth.clientId()), Percent.encode(clientSecret)));
        }
        var body = new ByteArrayEntity(
                String.join("&", form).getBytes(UTF_8), ContentType.create("application/x-www-form-urlencoded"));
        try {
            return upstreams.send(
                    route,
                    new Request("POST", oauth.tokenUrl(), Request.headers(headers), body),
                    TIMEOUT,
                    response -> read(oauth, response));
        } catch (RefusedException e) {
            // The tool's own request has not been sent, so its outcome is known.
            throw e.refusal().reason() == OUTCOME_UNKNOWN ? failed(oauth, "failed: " + e.getMessage()) : e;
        }
    }

    private static JsonNode read(OAuth2 oauth, ClassicHttpResponse response) throws IOException {
        JsonNode answer;
        try {
            answer = Json.MAPPER.readTree(Answers.decoded(response).readNBytes(MAX_ANSWER_BYTES));
        } catch (JsonProcessingException _) {
            answer = Json.object();
        }
        if (response.getCode() / 100 != 2) {
            String error = answer.path("error").asText();
            throw failed(
                    oauth,
                    "answered HTTP %d%s; check %s"
                            .formatted(
                                    response.getCode(),
                                    ERRORS.contains(error) ? " (" + error + ")" : "",
                                    error.equals("invalid_grant")
                                            ? oauth.secrets().getLast()
                                            : oauth.secret()));
        }
        return answer;
    }

    private static RefusedException failed(OAuth2 oauth, String what) {
        return UPSTREAM_ERROR
                .because("the OAuth server %s %s".formatted(oauth.tokenUrl().authority(), what))
                .exception();
    }
}
