package dev.paddock.cli.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.paddock.core.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.TrustManagerFactory;

/**
 * Stands in for an API server, as {@code localhost} and {@code api.test}. {@code /who} tells how a request was
 * authenticated; a path that has no answer is forbidden. Its folder has {@code ca.crt} and {@code ca.key}.
 */
final class ApiServer implements AutoCloseable {
    /** By path. */
    final Map<String, String> answers = new ConcurrentHashMap<>();

    /** One for each watch. */
    final Queue<String> watches = new ConcurrentLinkedQueue<>();

    private final Path folder;
    private final HttpsServer server;

    ApiServer(Path folder) throws IOException, GeneralSecurityException {
        this.folder = folder;
        openssl("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ca.key -out ca.crt -subj /CN=ca"
                + " -addext subjectAltName=DNS:localhost,DNS:api.test");
        openssl("pkcs12 -export -in ca.crt -inkey ca.key -out ca.p12 -passout pass:test");
        var store = KeyStore.getInstance(folder.resolve("ca.p12").toFile(), "test".toCharArray());
        var keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(store, "test".toCharArray());
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        var context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", this::serve);
        server.setHttpsConfigurator(new HttpsConfigurator(context) {
            @Override
            public void configure(HttpsParameters connection) {
                var parameters = context.getDefaultSSLParameters();
                parameters.setWantClientAuth(true);
                connection.setSSLParameters(parameters);
            }
        });
        server.start();
    }

    int port() {
        return server.getAddress().getPort();
    }

    void openssl(String arguments) throws IOException {
        Process process = new ProcessBuilder(("openssl " + arguments).split(" "))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String log = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue()).as(log).isZero();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        String answer = String.valueOf(exchange.getRequestURI().getQuery()).startsWith("watch=")
                ? watches.poll()
                : path.equals("/who") ? who((HttpsExchange) exchange) : answers.get(path);
        boolean expired = "Bearer expired".equals(exchange.getRequestHeaders().getFirst("Authorization"));
        try (exchange) {
            exchange.sendResponseHeaders(expired ? 401 : answer == null ? 403 : 200, 0);
            exchange.getResponseBody()
                    .write((answer == null ? "{\"message\": \"forbidden\"}" : answer).getBytes(UTF_8));
        }
    }

    private static String who(HttpsExchange exchange) {
        var who = Json.object()
                .put("authorization", exchange.getRequestHeaders().getFirst("Authorization"))
                .put("as", exchange.getRequestHeaders().getFirst("Impersonate-User"));
        try {
            return who.put(
                            "certificate",
                            exchange.getSSLSession().getPeerPrincipal().getName())
                    .toString();
        } catch (SSLPeerUnverifiedException _) {
            return who.toString();
        }
    }
}
