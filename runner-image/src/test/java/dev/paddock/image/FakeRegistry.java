package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPOutputStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A registry in memory, with a token service as Docker Hub and the clouds have one. The cluster tests use a real one. */
final class FakeRegistry implements AutoCloseable {
    static final String LOGIN = Base64.getEncoder().encodeToString("ada:opensesame".getBytes(UTF_8));

    private static final SSLContext SELF_SIGNED = selfSigned();

    /** By digest or tag, for all repositories at once. */
    final Map<String, byte[]> contents = new ConcurrentHashMap<>();

    final AtomicInteger uploads = new AtomicInteger();
    volatile boolean demandsLogin;

    private final HttpsServer server =
            HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private volatile byte[] upload = {};

    FakeRegistry() throws IOException {
        server.createContext("/", exchange -> {
            try (exchange) {
                serve(exchange);
            }
        });
        server.setHttpsConfigurator(new HttpsConfigurator(SELF_SIGNED));
        server.start();
    }

    String host() {
        return "localhost:" + server.getAddress().getPort();
    }

    /** Stores an image of these tar archives, and answers with its entry for an index. */
    ObjectNode image(String tag, Platform platform, byte[]... layers) throws IOException {
        ObjectNode config = Json.object().put("os", "linux").put("architecture", platform.toString());
        var diffIds = config.putObject("rootfs").put("type", "layers").putArray("diff_ids");
        ObjectNode manifest = Json.object().put("schemaVersion", 2).put("mediaType", Image.MEDIA_TYPE);
        var descriptors = manifest.putArray("layers");
        for (byte[] tar : layers) {
            var gzipped = new ByteArrayOutputStream();
            try (var out = new GZIPOutputStream(gzipped)) {
                out.write(tar);
            }
            diffIds.add(Digest.of(tar).toString());
            descriptors.add(store(gzipped.toByteArray(), Layer.MEDIA_TYPE + "+gzip"));
        }
        manifest.set("config", store(Json.bytes(config), "application/vnd.oci.image.config.v1+json"));
        contents.put(tag, Json.bytes(manifest));
        ObjectNode entry = store(Json.bytes(manifest), Image.MEDIA_TYPE);
        entry.putObject("platform").put("os", "linux").put("architecture", platform.toString());
        return entry;
    }

    void index(String tag, ObjectNode... images) {
        ObjectNode index =
                Json.object().put("schemaVersion", 2).put("mediaType", "application/vnd.oci.image.index.v1+json");
        index.putArray("manifests").addAll(List.of(images));
        contents.put(tag, Json.bytes(index));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private static SSLContext selfSigned() {
        try {
            Path file = Files.createTempDirectory("registry").resolve("keys.p12");
            Tool.run(new ProcessBuilder(
                    System.getProperty("java.home") + "/bin/keytool",
                    "-genkeypair",
                    "-keyalg",
                    "EC",
                    "-dname",
                    "CN=localhost",
                    "-storepass",
                    "for-tests",
                    "-keystore",
                    file.toString()));
            char[] password = "for-tests".toCharArray();
            var keys = KeyManagerFactory.getInstance("SunX509");
            keys.init(KeyStore.getInstance(file.toFile(), password), password);
            Cache.delete(file.getParent());
            var context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), null, null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private ObjectNode store(byte[] content, String mediaType) {
        String digest = Digest.of(content).toString();
        contents.put(digest, content);
        return Json.object().put("mediaType", mediaType).put("digest", digest).put("size", content.length);
    }

    private void serve(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        String name = path.substring(path.lastIndexOf('/') + 1);
        String method = exchange.getRequestMethod();
        String authorization = exchange.getRequestHeaders().getFirst("Authorization");
        byte[] body = exchange.getRequestBody().readAllBytes();
        if (path.equals("/token")) {
            answer(
                    exchange,
                    ("Basic " + LOGIN).equals(authorization) ? 200 : 401,
                    "{\"token\": \"t\"}".getBytes(UTF_8));
        } else if (demandsLogin && !"Bearer t".equals(authorization)) {
            exchange.getResponseHeaders()
                    .add("WWW-Authenticate", "Bearer realm=\"https://%s/token\",service=\"test\"".formatted(host()));
            answer(exchange, 401, new byte[0]);
        } else if (method.equals("POST") || method.equals("PATCH")) {
            upload = body;
            exchange.getResponseHeaders().add("Location", "/v2/upload");
            answer(exchange, 202, new byte[0]);
        } else if (method.equals("PUT")) {
            boolean isBlob = name.equals("upload");
            uploads.addAndGet(isBlob ? 1 : 0);
            contents.put(name, body);
            exchange.getResponseHeaders()
                    .add(
                            "Docker-Content-Digest",
                            store(isBlob ? upload : body, "").path("digest").asText());
            answer(exchange, 201, new byte[0]);
        } else if (name.isEmpty() || contents.containsKey(name)) {
            answer(exchange, 200, contents.getOrDefault(name, new byte[0]));
        } else {
            answer(
                    exchange,
                    404,
                    "{\"errors\": [{\"code\": \"MANIFEST_UNKNOWN\", \"message\": \"manifest unknown\"}]}"
                            .getBytes(UTF_8));
        }
    }

    private static void answer(HttpExchange exchange, int status, byte[] body) throws IOException {
        boolean head = exchange.getRequestMethod().equals("HEAD");
        if (head) {
            exchange.getResponseHeaders().add("Content-Length", Integer.toString(body.length));
        }
        exchange.sendResponseHeaders(status, head || body.length == 0 ? -1 : body.length);
        if (!head && body.length > 0) {
            exchange.getResponseBody().write(body);
        }
    }
}
