package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.UPSTREAM_ERROR;
import static dev.paddock.operator.egress.RequestsTest.assertRefused;
import static dev.paddock.operator.egress.Rig.REF;
import static dev.paddock.operator.egress.Rig.json;
import static dev.paddock.operator.egress.Upstream.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.paddock.operator.egress.Upstream.Seen;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OAuthTest {
    private static final String REFRESH = ", 'refreshToken': {'secretKeyRef': {'name': 'vendor', 'key': 'refresh'}}";

    @AutoClose
    private final Upstream upstream = Upstream.plain();

    private final Rig rig = new Rig();
    private final AtomicInteger issued = new AtomicInteger();
    private volatile Runnable onIssue = () -> {};

    OAuthTest() throws Exception {
        rig.secrets.put("org-a/vendor/refresh", "refresh-0");
        upstream.on("/token", exchange -> {
            int n = issued.incrementAndGet();
            onIssue.run();
            reply(
                    exchange,
                    200,
                    json("{'access_token': 'access-%d', 'refresh_token': 'refresh-%d', 'expires_in': 100}"
                                    .formatted(n, n))
                            .toString());
        });
        upstream.on("/v1/me", exchange -> {
            String login = exchange.getRequestHeaders().getFirst("authorization");
            reply(exchange, login.equals("Bearer access-" + issued.get()) ? 200 : 401, login);
        });
    }

    private Caller org(String tokenPath, String more) {
        return Rig.org(
                upstream,
                "'credential': {'oauth2': {'tokenUrl': '%s', 'clientId': 'app', %s%s}}"
                        .formatted(upstream.url(tokenPath), REF, more));
    }

    private List<String> forms() {
        return upstream.seen.stream()
                .filter(seen -> seen.target().equals("/token"))
                .map(Seen::body)
                .toList();
    }

    @Test
    void aTokenIsReusedUntilItNearlyExpires() {
        Caller caller = org("/token", ", 'scopes': ['a', 'b']");

        assertThat(rig.get(caller, "/me").body()).isEqualTo("Bearer [redacted]");
        rig.now = rig.now.plusSeconds(80);
        rig.get(caller, "/me");
        assertThat(forms()).containsExactly("grant_type=client_credentials&scope=a%20b");
        rig.now = rig.now.plusSeconds(15);
        assertThat(rig.get(caller, "/me").status()).isEqualTo(200);
        assertThat(forms()).hasSize(2);
    }

    @Test
    void aRevokedTokenIsReplacedButAWriteIsNotRepeated() {
        Caller caller = org("/token", "");
        rig.get(caller, "/me");

        issued.incrementAndGet();
        assertThat(rig.get(caller, "/me").status()).isEqualTo(200);
        issued.incrementAndGet();
        var write = json("{'profile': 'vendor', 'method': 'POST', 'path': '/me'}");
        assertThat(rig.send(caller, write).status()).isEqualTo(401);
        assertThat(rig.send(caller, write).status()).isEqualTo(200);
    }

    @Test
    void aRefreshTokenIsSpentOnceAndItsSuccessorOutlivesARestart() {
        Caller caller = org("/token", REFRESH);

        try (var callers = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 20; i++) {
                callers.execute(() -> rig.get(caller, "/me"));
            }
        }
        rig.restart();
        rig.get(caller, "/me");
        rig.secrets.put("org-a/vendor/refresh", "authorised-anew");
        rig.get(caller, "/me");

        assertThat(forms())
                .extracting(form -> form.replace("grant_type=refresh_token&refresh_token=", ""))
                .containsExactly("refresh-0", "refresh-1", "authorised-anew");
        assertThat(upstream.seen).hasSize(25);
    }

    @Test
    void noRefreshTokenIsLostWhileTheStoreIsDown() {
        Caller caller = org("/token", REFRESH);
        rig.writable = false;
        assertRefused(() -> rig.get(caller, "/me"), UPSTREAM_ERROR, "the store is down");
        assertThat(forms()).isEmpty();

        rig.writable = true;
        onIssue = () -> rig.writable = false;
        assertThat(rig.get(caller, "/me").status()).isEqualTo(200);
        rig.writable = true;

        await().until(() -> rig.own.values().stream().anyMatch(data -> data.containsValue("refresh-1")));
    }

    @Test
    void aRefusalNamesTheSecretAndQuotesNothing() {
        upstream.on(
                "/refusing",
                exchange -> reply(exchange, 400, "{\"error\": \"invalid_grant\", \"error_description\": \"refr\"}"));

        assertRefused(
                () -> rig.get(org("/refusing", REFRESH), "/me"),
                UPSTREAM_ERROR,
                "HTTP 400 (invalid_grant); check key refresh of Secret vendor");
    }
}
