package dev.paddock.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Paddock's HTTP API, as the bearer of a token. With an empty token no {@code Authorization} is sent. */
public record Api(String token) {

    static final HttpClient CLIENT = HttpClient.newBuilder()
            .sslContext(Unchecked.call(Api::trustingPaddock))
            .version(HttpClient.Version.HTTP_1_1)
            .build();

    private static SSLContext trustingPaddock() throws GeneralSecurityException, IOException {
        var store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        try (InputStream pem = Files.newInputStream(Path.of(Env.get("PADDOCK_CA")))) {
            for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                store.setCertificateEntry("ca-" + store.size(), certificate);
            }
        }
        var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        var context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    public HttpResponse<byte[]> get(String path) {
        var request = HttpRequest.newBuilder(URI.create(Env.get("PADDOCK_URL") + path))
                .timeout(Duration.ofSeconds(30));
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        return Unchecked.call(() -> CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofByteArray()));
    }

    /** The body of an answer that must be 200. */
    public byte[] bytes(String path) {
        HttpResponse<byte[]> response = get(path);
        assertThat(response.statusCode())
                .as(() -> path + ": " + new String(response.body(), UTF_8))
                .isEqualTo(200);
        return response.body();
    }

    public JsonNode json(String path) {
        return Json.parse(new String(bytes(path), UTF_8));
    }

    /** The items of every page. */
    public JsonNode list(String path) {
        JsonNode page = json(path);
        ArrayNode items = page.withArrayProperty("items");
        while (page.hasNonNull("next")) {
            page = json(path + "?after=" + page.get("next").asText());
            items.addAll(page.withArrayProperty("items"));
        }
        return items;
    }
}
