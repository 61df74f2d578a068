package dev.paddock.e2e.trust;

import static dev.paddock.sigstore.TestKey.hex;
import static dev.paddock.sigstore.TestKey.pem;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.sigstore.TestSigstore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** As much of Fulcio and Rekor, on loopback, as the real cosign needs to sign keylessly. It certifies one subject. */
final class SigstoreServer implements AutoCloseable {
    static final String SUBJECT = "https://ci.example.com/acme/sign@main";

    private final TestSigstore sigstore = new TestSigstore();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    SigstoreServer() throws IOException {
        server.createContext("/api/v2/signingCert", exchange -> answer(exchange, 200, certify(request(exchange))));
        server.createContext("/api/v1/log/entries", exchange -> answer(exchange, 201, record(request(exchange))));
        server.start();
    }

    String trustedRoot() {
        return sigstore.trustedRoot();
    }

    /** What points {@code paddock manifest sign --keyless} here. */
    List<String> options() throws IOException {
        String service = """
                [{"url": "http://localhost:%d", "majorApiVersion": 1, "validFor": {"start": "2020-01-01T00:00:00Z"}}]
                """.formatted(server.getAddress().getPort());
        Path config = Files.writeString(Env.scratch().resolve("config.json"), """
                {"mediaType": "application/vnd.dev.sigstore.signingconfig.v0.2+json", "caUrls": %1$s, "oidcUrls": %1$s,
                 "rekorTlogUrls": %1$s, "rekorTlogConfig": {"selector": "ANY"}, "tsaConfig": {}}
                """.formatted(service));
        Path root = Files.writeString(config.resolveSibling("root.json"), trustedRoot());
        List<String> token = Stream.of("{\"alg\":\"RS256\"}", "{\"sub\":\"" + SUBJECT + "\"}", "unsigned")
                .map(part -> Base64.getUrlEncoder().withoutPadding().encodeToString(part.getBytes(UTF_8)))
                .toList();
        return List.of(
                "--cosign-option=--signing-config=" + config,
                "--cosign-option=--trusted-root=" + root,
                "--cosign-option=--identity-token=" + String.join(".", token));
    }

    private JsonNode certify(JsonNode request) throws IOException {
        String key = request.at("/publicKeyRequest/publicKey/content").asText();
        byte[] der = Base64.getMimeDecoder().decode(key.replaceAll("-----.*-----", ""));
        ObjectNode answer = Json.yaml("");
        answer.withArray("/signedCertificateEmbeddedSct/chain/certificates")
                .add(pem("CERTIFICATE", sigstore.certify(der, SUBJECT, Instant.now())))
                .add(pem("CERTIFICATE", sigstore.authorityCertificate()));
        return answer;
    }

    private JsonNode record(JsonNode proposed) {
        TestSigstore.Entry entry = sigstore.record(proposed.toString().getBytes(UTF_8), Instant.now());
        String leaf = hex(Base64.getDecoder().decode(entry.leaf()));
        ObjectNode logged = entry.promised().deepCopy();
        logged.withObject("/verification")
                .put("signedEntryTimestamp", entry.promise())
                .putObject("inclusionProof")
                .put("checkpoint", entry.checkpoint())
                .put("logIndex", 0)
                .put("treeSize", 1)
                .put("rootHash", leaf)
                .putArray("hashes");
        return Json.tree(Map.of(leaf, logged));
    }

    private static JsonNode request(HttpExchange exchange) throws IOException {
        return Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    }

    private static void answer(HttpExchange exchange, int status, JsonNode body) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.getResponseHeaders().add("ETag", body.fieldNames().next());
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.toString().getBytes(UTF_8));
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
