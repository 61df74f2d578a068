package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.CANCELLED;
import static dev.paddock.core.Reason.DOMAIN_NOT_ALLOWED;
import static dev.paddock.operator.egress.Rig.BEARER;
import static dev.paddock.operator.egress.Rig.KEY;
import static dev.paddock.operator.egress.Upstream.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.net.Method;
import dev.paddock.core.net.Url;
import dev.paddock.core.operation.HttpRequest;
import dev.paddock.operator.egress.Upstream.Seen;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ChildProxyTest {
    private static final String TOKEN = "Authorization: Bearer token\r\n";
    private static final String PROXY_TOKEN = "Proxy-Authorization: " + Signer.basic("paddock", "token") + "\r\n";

    @AutoClose
    private final Upstream upstream = Upstream.plain();

    private final Rig rig = new Rig();
    private final Caller caller = Rig.org(upstream, BEARER);
    private final Cancellation command = new Cancellation();

    private final ChildProxy.Calls calls = new ChildProxy.Calls() {
        @Override
        public void tool(ObjectNode args, Receiver receiver) {
            rig.requests.send(caller, HttpRequest.read(args, 60_000), 1 << 20, command, receiver);
        }

        @Override
        public void host(Method method, Url url, ToIntFunction<Caller> relay) {
            if (!url.authority().equals(upstream.authority())) {
                throw DOMAIN_NOT_ALLOWED.because("not " + url.authority()).exception();
            }
            assertThat(relay.applyAsInt(caller)).isEqualTo(200);
        }
    };

    ChildProxyTest() throws IOException {}

    private String serve(String requests) throws IOException {
        var out = new ByteArrayOutputStream();
        new ChildProxy(new Relays(rig.upstreams), "token", calls, command)
                .serve(new ByteArrayInputStream(requests.getBytes(UTF_8)), out);
        return out.toString(UTF_8);
    }

    @Test
    void callsOnOneConnectionCarryTheCredentialAndNotTheToken() throws IOException {
        upstream.on("/v1/echo", exchange -> reply(exchange, 201, KEY));

        String answers = serve("GET /vendor/é?a=1 HTTP/1.1\r\n" + TOKEN + "\r\n"
                + "POST /vendor/echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n" + TOKEN + "\r\n2\r\nhi\r\n0\r\n\r\n");

        assertThat(answers)
                .containsSubsequence("200 OK", "fine", "201 Created", "content-length: 10")
                .endsWith("[redacted]");
        assertThat(upstream.seen).extracting(Seen::target).containsExactly("/v1/%C3%A9?a=1", "/v1/echo");
        assertThat(upstream.seen.getLast().body()).isEqualTo("hi");
        assertThat(upstream.seen.getLast().headers().get("authorization")).containsExactly("Bearer " + KEY);
    }

    @Test
    void onlyTheLivingTokenIsAccepted() throws IOException {
        assertThat(serve("GET /vendor HTTP/1.1\r\nAuthorization: Bearer other\r\n\r\n"))
                .contains("401", "descriptor 3");
        assertThat(serve("CONNECT " + upstream.authority() + " HTTP/1.1\r\n\r\n"))
                .contains("407", "proxy-authenticate");
        command.cancel(CANCELLED.because("the command has ended"));
        assertThat(serve("GET /vendor HTTP/1.1\r\n" + TOKEN + "\r\n")).contains("401");
        assertThat(upstream.seen).isEmpty();
    }

    @Test
    void plainRequestsAndTunnelsPassAsTheyAre() throws IOException {
        String forwarded = serve("POST %s HTTP/1.1\r\nHost: other.test\r\nX-Own: 1\r\nContent-Length: 2\r\n%s\r\nhi"
                .formatted(upstream.url("/a"), PROXY_TOKEN));
        String tunnelled = serve("CONNECT %s HTTP/1.1\r\n%s\r\nGET /b HTTP/1.1\r\nConnection: close\r\n\r\n"
                .formatted(upstream.authority(), PROXY_TOKEN));

        assertThat(forwarded).endsWith("fine");
        assertThat(tunnelled).startsWith("HTTP/1.1 200 Connection established").endsWith("fine");
        assertThat(upstream.seen).extracting(Seen::target).containsExactly("/a", "/b");
        Seen first = upstream.seen.getFirst();
        assertThat(first.body() + first.header("x-own") + first.header("host")).isEqualTo("hi1" + upstream.authority());
        assertThat(first.headers().keySet()).noneMatch(name -> name.endsWith("uthorization"));
    }

    @Test
    void aRefusalIsAnAnswerThatNamesItsReason() throws IOException {
        assertThat(serve("CONNECT other.test:443 HTTP/1.1\r\n" + PROXY_TOKEN + "\r\n"))
                .contains("403", "paddock-reason: domain_not_allowed");
        assertThat(serve("CONNECT a@other.test HTTP/1.1\r\n" + PROXY_TOKEN + "\r\n"))
                .contains("400", "user or password");
        assertThat(serve("GET /vendor/%2e%2e/admin HTTP/1.1\r\n" + TOKEN + "\r\n"))
                .contains("403", "tool_not_allowed");
        assertThat(serve("hello\r\n\r\n")).contains("400", "not HTTP/1.1");
    }

    @Test
    void anAnswerThatIsCutShortNeverLooksComplete() {
        upstream.on("/v1/cut", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(new byte[200_000]);
            throw new IOException("cut");
        });

        assertThatIOException().isThrownBy(() -> serve("GET /vendor/cut HTTP/1.1\r\n" + TOKEN + "\r\n"));
    }
}
