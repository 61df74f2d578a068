package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Waiting.eventually;
import static dev.paddock.e2e.shell.Results.denied;
import static dev.paddock.e2e.shell.Results.ok;
import static dev.paddock.e2e.shell.Results.stdout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Operations;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A command with network reaches the gateway, and nothing else. */
class RelayTest extends InAPod {

    private static final String DIAL = """
            import hashlib, os, socket
            port = int(os.environ['PADDOCK_PROXY'].split(':')[2])
            proxy = socket.create_connection(('127.0.0.1', port))
            """;

    private static JsonNode networked(String network, String code) {
        return Operations.python(code, "network: " + network).put("proxyToken", "one-use");
    }

    /** Returns whether this kernel can give a command network. One that can't must say so. */
    private boolean readyWithNetwork() {
        ready("workspace-write, network-proxy-only");
        JsonNode result = perform(networked("proxy-only", "open('outputs/ran', 'w')"));
        if (abi >= 4 && result.has("outputs/ran")) {
            return true;
        }
        assertThat(denied(result, "sandbox_unavailable")).contains("Landlock ABI 4");
        assertThat(workspace.resolve("outputs")).isEmptyDirectory();
        return false;
    }

    @Test
    void proxyOnlyNetworkCannotReachArbitraryHost() throws IOException {
        int other = closeAfter(new ServerSocket(0, 8, InetAddress.getLoopbackAddress()))
                .getLocalPort();
        if (!readyWithNetwork()) {
            return;
        }

        for (String act : List.of(
                "socket().connect(other)",
                "socket().sendto(b'x', MSG_FASTOPEN, other)",
                "socket(type=SOCK_DGRAM).connect(other)",
                "socket().listen()",
                "socket().bind(('127.0.0.1', 0))")) {
            String code = "from socket import *; other = ('127.0.0.1', %d); %s".formatted(other, act);
            assertThat(perform(networked("proxy-only", code)).path("stderr").asText())
                    .as(act)
                    .containsPattern("Errno (13|95)]");
            Programs.unconfined(folder, code).succeeded();
        }
        assertThat(stdout(perform(networked("proxy-only", "import socket; print(socket.socket().getsockname()[0])"))))
                .as("a socket that can't leave the pod")
                .isEqualTo("127.0.0.1\n");
        denied(perform(networked("full", "")), "network_not_allowed");
        assertThat(python("import socket; socket.socket()").get("stderr").asText())
                .contains("PermissionError");
        ok(perform(networked(
                "proxy-only", "import multiprocessing as m; m.get_context('forkserver').Pool(1).map(abs, [1])")));
    }

    @Test
    void stockClientFindsTheProxyAndItsToken() {
        manifest.put("networkPolicy", "allowlist");
        if (!readyWithNetwork()) {
            return;
        }
        assertThat(stdout(perform(
                        networked("proxy-only", "import os; print(os.read(3, 99), 'one-use' in str(os.environ))"))))
                .isEqualTo("b'one-use' False\n");

        dispatch(networked("allowlist", "import urllib.request as u; print(u.urlopen('http://site.test/a').read())"));

        Stream stream = channel.accept();
        assertThat(stream.owner()).isZero();
        assertThat(stream.readThrough("\r\n\r\n"))
                .startsWith("GET http://site.test/a ")
                .contains(Base64.getEncoder().encodeToString("paddock:one-use".getBytes(UTF_8)));
        stream.write("HTTP/1.0 200 OK\r\n\r\nhello".getBytes(UTF_8));
        stream.sendEnd();
        assertThat(stdout(channel.delivery().result())).isEqualTo("b'hello'\n");
    }

    @Test
    void creditHoldsBackAFastSenderAndNoByteIsLost() throws IOException {
        if (!readyWithNetwork()) {
            return;
        }
        dispatch(networked("proxy-only", DIAL + """
                sent = os.urandom(8_000_000)
                proxy.sendall(sent)
                proxy.shutdown(socket.SHUT_WR)
                print(proxy.makefile('rb').read() == sent)
                """));
        Stream stream = channel.accept();

        eventually("a full window").during(Duration.ofMillis(200)).until(() -> stream.available() == Stream.WINDOW);
        stream.write(stream.readAllBytes());
        stream.sendEnd();

        assertThat(stdout(channel.delivery().result())).isEqualTo("True\n");
    }

    @Test
    void streamThatIsLostIsAResetAndNeverAnEnd() throws IOException {
        if (!readyWithNetwork()) {
            return;
        }
        dispatch(networked("proxy-only", DIAL + "proxy.recv(1)"));
        channel.accept().sendReset();
        assertThat(channel.delivery().result().get("stderr").asText()).contains("ConnectionResetError");

        dispatch(networked("proxy-only", DIAL + "proxy.recv(1)"));
        channel.accept();
        reconnect();
        channel.say("type: deliver");
        assertThat(channel.delivery().result().get("stderr").asText()).contains("ConnectionResetError");

        dispatch(networked("proxy-only", DIAL + "proxy.recv(1)"));
        Stream open = channel.accept();
        channel.say("{type: abort, reason: timeout, message: ''}");
        channel.delivery();
        assertThat(open.wasReset()).isTrue();
    }
}
