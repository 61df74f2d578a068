package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.OUTCOME_UNKNOWN;
import static dev.paddock.core.Reason.OUTPUT_LIMIT_EXCEEDED;
import static dev.paddock.core.Reason.RATE_LIMITED;
import static dev.paddock.core.Reason.TIMEOUT;
import static dev.paddock.core.Reason.UPSTREAM_ERROR;
import static dev.paddock.operator.egress.Rig.BEARER;
import static dev.paddock.operator.egress.Rig.KEY;
import static dev.paddock.operator.egress.Rig.REF;
import static dev.paddock.operator.egress.Rig.json;
import static dev.paddock.operator.egress.Rig.org;
import static dev.paddock.operator.egress.Upstream.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.policy.Tool;
import dev.paddock.operator.egress.Rig.Answer;
import dev.paddock.operator.egress.Upstream.Seen;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Base64;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RequestsTest {
    @AutoClose
    private final Upstream upstream = Upstream.secure();

    private final Rig rig = new Rig();

    RequestsTest() throws Exception {}

    static void assertRefused(ThrowingCallable call, Reason reason, String... words) {
        Refusal refusal = catchThrowableOfType(RefusedException.class, call).refusal();
        assertThat(refusal.message()).contains(words);
        assertThat(refusal.reason()).isEqualTo(reason);
    }

    @Test
    void eachKindOfCredentialIsSent() {
        rig.secrets.put("org-a/vendor/key", "key");
        rig.get(org(upstream, BEARER), "/a");
        rig.get(org(upstream, "'credential': {'header': {'name': 'X-Key', 'prefix': 'k=', " + REF + "}}"), "/a");
        rig.get(org(upstream, "'credential': {'basic': {'username': 'ada', " + REF + "}}"), "/a");
        rig.send(
                org(upstream, "'credential': {'hmac': {'message': '{body}', " + REF + "}}"),
                json("{'profile': 'vendor', 'method': 'POST', 'body': 'The quick brown fox jumps over the lazy dog'}"));

        assertThat(upstream.seen.get(0).header("authorization")).isEqualTo("Bearer key");
        assertThat(upstream.seen.get(1).header("x-key")).isEqualTo("k=key");
        assertThat(upstream.seen.get(2).header("authorization")).isEqualTo("Basic YWRhOmtleQ==");
        assertThat(upstream.seen.get(3).header("x-signature"))
                .isEqualTo("f7bc83f430538424b13298e6aa6fb143ef4d59a14946175997479dbc2d1a3cd8");
        assertThat(upstream.seen.get(3).header("x-timestamp")).isEqualTo("" + rig.now.getEpochSecond());
    }

    @Test
    void whatIsSentIsTheNormalisedRequestOnAKeptConnection() {
        Caller caller = org(upstream, BEARER);
        rig.get(caller, "//x/../caf%c3%a9 au lait?q=a+b");
        rig.send(
                caller,
                json(
                        "{'profile': 'vendor', 'method': 'put', 'query': {'n': 1, 'id': ['a&b', 'c']}, 'body': {'total': 5}}"));

        assertThat(upstream.seen)
                .extracting(Seen::target)
                .containsExactly("/v1/caf%C3%A9%20au%20lait?q=a%20b", "/v1?n=1&id=a%26b&id=c");
        assertThat(upstream.seen.getLast().body()).isEqualTo("{\"total\":5}");
        assertThat(upstream.seen.getLast().header("content-type")).isEqualTo("application/json");
        assertThat(upstream.seen.getLast().clientPort())
                .isEqualTo(upstream.seen.getFirst().clientPort());
    }

    @Test
    void anEchoIsRedactedInEverySpellingAndPlace() {
        String echoes = String.join(
                " ",
                KEY,
                Base64.getEncoder().encodeToString(KEY.getBytes(UTF_8)),
                URLEncoder.encode(KEY, UTF_8),
                new String(Json.bytes(KEY), UTF_8));
        upstream.on("/v1/echo", exchange -> {
            exchange.getResponseHeaders().add("x-echo", echoes);
            exchange.getResponseHeaders().add("set-cookie", "session=1");
            exchange.getResponseHeaders().add("content-encoding", "gzip");
            exchange.sendResponseHeaders(500, 0);
            try (var out = new GZIPOutputStream(exchange.getResponseBody(), true)) {
                for (byte b : echoes.getBytes(UTF_8)) {
                    out.write(b);
                    out.flush();
                }
            }
        });

        Answer answer = rig.get(org(upstream, BEARER), "/echo");

        assertThat(answer.status()).isEqualTo(500);
        assertThat(answer.body()).isEqualTo("[redacted] [redacted] [redacted] \"[redacted]\"");
        assertThat(answer.headers()).containsEntry("x-echo", answer.body()).doesNotContainKey("set-cookie");
        assertThat(rig.get(org(upstream, ""), "/echo").body())
                .as("once the tool has lost it")
                .isEqualTo(answer.body());
        assertThat(new Rig().get(org(upstream, ""), "/echo").body()).isEqualTo(echoes);
    }

    @Test
    void aGzipFileIsSearchedAndAnUnknownEncodingRefused() throws IOException {
        upstream.on("/v1/file.gz", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            try (var out = new GZIPOutputStream(exchange.getResponseBody())) {
                out.write(("key: " + KEY).getBytes(UTF_8));
            }
        });
        upstream.on("/v1/brotli", exchange -> {
            exchange.getResponseHeaders().add("content-encoding", "br");
            reply(exchange, 200, "?");
        });

        byte[] file = rig.get(org(upstream, BEARER), "/file.gz").bytes().toByteArray();

        assertThat(new GZIPInputStream(new ByteArrayInputStream(file))).hasContent("key: [redacted]");
        assertRefused(() -> rig.get(org(upstream, BEARER), "/brotli"), UPSTREAM_ERROR, "Content-Encoding");
    }

    @Test
    void theToolsPathsAreMasked() {
        upstream.on("/v1/person", exchange -> reply(exchange, 200, "{\"name\": \"Ada\", \"ids\": [{\"taxId\": 12}]}"));

        assertThat(rig.get(org(upstream, "'redact': ['$..taxId']"), "/person").body())
                .isEqualTo("{\"name\": \"Ada\", \"ids\": [{\"taxId\": \"[redacted]\"}]}");
    }

    @Test
    void anOrgHoldsTwoLargeAnswersAtATime() {
        var answers = new LargeAnswers();
        Caller caller = org(upstream, "");
        var impatient = new Cancellation();
        var first = answers.turn(caller, impatient);
        first.take();
        answers.turn(caller, impatient).take();
        answers.turn(new Caller("org-b", caller.policy()), impatient).take();

        try (var _ = impatient.after(Duration.ofMillis(10), TIMEOUT.because("waited"))) {
            assertRefused(answers.turn(caller, impatient)::take, TIMEOUT, "waited");
        }
        first.close();
        answers.turn(caller, impatient).take();
    }

    @Test
    void aRedirectIsHandedBackAndNotFollowed() throws IOException {
        try (var other = Upstream.plain()) {
            upstream.on("/v1/moved", exchange -> {
                exchange.getResponseHeaders().add("location", other.url("/"));
                reply(exchange, 307, "");
            });

            Answer answer = rig.get(org(upstream, BEARER), "/moved");

            assertThat(answer.status()).isEqualTo(307);
            assertThat(answer.headers()).containsEntry("location", other.url("/"));
            assertThat(other.seen).isEmpty();
        }
    }

    @Test
    void aDroppedReadIsRepeatedOnceAndAWriteNever() {
        upstream.on("/v1/drop", _ -> {
            throw new IOException("dropped");
        });
        Caller caller = org(upstream, BEARER);

        assertRefused(() -> rig.get(caller, "/drop"), UPSTREAM_ERROR, upstream.authority());
        assertRefused(
                () -> rig.send(caller, json("{'profile': 'vendor', 'method': 'POST', 'path': '/drop'}")),
                OUTCOME_UNKNOWN,
                "not sent again");
        assertThat(upstream.seen).extracting(Seen::method).containsExactly("GET", "GET", "POST");
    }

    @Test
    void anUpstreamThatHangsOrNeverEndsFailsWithTheCause() {
        upstream.on("/v1/hang", _ -> {});
        upstream.on("/v1/endless", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            while (true) {
                exchange.getResponseBody().write(new byte[8192]);
            }
        });
        upstream.on("/v1/cut", exchange -> {
            exchange.sendResponseHeaders(200, 1000);
            exchange.getResponseBody().write(KEY.substring(0, 12).getBytes(UTF_8));
            exchange.getResponseBody().flush();
            throw new IOException("cut");
        });

        assertRefused(() -> rig.get(org(upstream, "'timeoutMs': 200"), "/hang"), TIMEOUT, "200 ms");
        assertRefused(() -> rig.get(org(upstream, BEARER), "/endless"), OUTPUT_LIMIT_EXCEEDED, "maxOutputBytes");
        assertRefused(() -> rig.get(org(upstream, BEARER), "/cut"), UPSTREAM_ERROR, upstream.authority());
        assertThat(rig.get(org(upstream, BEARER), "/next").body()).isEqualTo("fine");
    }

    @Test
    void nothingIsSentToAServerThatIsNotTrusted() {
        String misnamed = upstream.url("/").replace(Upstream.NAME, "other.test");

        assertRefused(
                () -> rig.get(org(upstream, BEARER + ", 'caBundle': null"), "/"),
                UPSTREAM_ERROR,
                "not trusted",
                "caBundle");
        assertRefused(
                () -> rig.send(
                        org(upstream, BEARER + ", 'url': '" + misnamed + "'"),
                        json("{'profile': 'vendor', 'method': 'POST'}")),
                UPSTREAM_ERROR,
                "TLS",
                "other.test");
        assertThat(upstream.seen).isEmpty();
    }

    @Test
    void aSecretIsTheOrgsOwnAndIsReadAnew() {
        Caller caller = org(upstream, BEARER);
        upstream.on("/v1/rotating", exchange -> {
            boolean first = rig.secrets.put("org-a/vendor/key", "second-key").equals(KEY);
            reply(exchange, first ? 401 : 200, KEY + " second-key");
        });

        assertRefused(
                () -> rig.get(new Caller("org-b", caller.policy()), "/"),
                UPSTREAM_ERROR,
                "key key of Secret vendor",
                "org-b");
        assertThat(rig.get(caller, "/rotating").body()).isEqualTo("[redacted] [redacted]");
        assertThat(upstream.seen)
                .extracting(seen -> seen.header("authorization"))
                .containsExactly("Bearer " + KEY, "Bearer second-key");
    }

    @Test
    void aRateLimitCountsAnyMinuteOfOneOrg() {
        Caller caller = org(upstream, "'requestsPerMinute': 2");
        Tool tool = caller.policy().tools().getFirst();
        var limits = new RateLimits(rig.clock);

        assertThat(limits.take(caller, tool)).isEmpty();
        rig.now = rig.now.plusSeconds(40);
        assertThat(limits.take(caller, tool)).isEmpty();
        assertThat(limits.take(caller, tool))
                .contains(RATE_LIMITED.because("tool vendor allows 2 requests a minute; try again in 20 s"));
        assertThat(limits.take(new Caller("org-b", caller.policy()), tool)).isEmpty();
        rig.now = rig.now.plusSeconds(20);
        assertThat(limits.take(caller, tool)).isEmpty();
        assertThat(limits.take(caller, tool)).isPresent();
    }
}
