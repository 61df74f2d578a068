package dev.paddock.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.kube.Org;
import dev.paddock.cli.kube.StatusException;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import java.io.IOException;
import java.net.URLEncoder;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import okhttp3.MediaType;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/**
 * Calls the API as the kubeconfig's user. The proxy drops the user's credentials, so the proof is a Login: admission
 * pins it to the user, and its name is the hash of a secret that only this process has. Threads may share it.
 */
public final class PaddockApi {
    /** For {@code timeout}, so that the API answers before the connection is taken for dead. */
    public static final int WAIT_SECONDS = 50;

    /** Less than the operator allows, so that an upload isn't refused and sent twice. */
    private static final Duration LOGIN_LIFE = Duration.ofSeconds(90);

    private static final int RATE_LIMIT_TRIES = 30;

    private record Login(String secret, String proxy, Instant renewAt) {}

    /** Takes the items of a list. */
    public interface Sink {
        void accept(JsonNode item) throws IOException;
    }

    private final Kubernetes kubernetes;
    private @Nullable Login login;

    public PaddockApi(Kubernetes kubernetes) {
        this.kubernetes = kubernetes;
    }

    /** A path beneath an Org's. Each segment is escaped. */
    public static String path(Org org, String... segments) {
        var path = new StringBuilder("/v1/orgs/").append(org.name());
        for (String segment : segments) {
            if (segment.matches("\\.*") || segment.contains("/")) {
                throw new IllegalArgumentException(Text.quoted(segment) + " is not a name");
            }
            path.append('/').append(escaped(segment));
        }
        return path.toString();
    }

    /** For a segment or the value of a query parameter. */
    public static String escaped(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("%3A", ":");
    }

    public JsonNode get(String path) throws IOException {
        return json(open("GET", path, null));
    }

    public JsonNode post(String path, JsonNode body) throws IOException {
        return json(open("POST", path, RequestBody.create(Json.bytes(body), MediaType.get("application/json"))));
    }

    /** Hands over the items of every page. */
    public void list(String path, Sink sink) throws IOException {
        JsonNode page = get(path);
        while (true) {
            for (JsonNode item : page.path("items")) {
                sink.accept(item);
            }
            if (!page.hasNonNull("next")) {
                return;
            }
            page = get(path + (path.contains("?") ? "&" : "?") + "after="
                    + escaped(page.get("next").asText()));
        }
    }

    /** A successful answer, whose body streams and which the caller closes. Any other is an {@link ApiException}. */
    public Response open(String method, String path, @Nullable RequestBody body) throws IOException {
        return succeeded(send(method, path, Map.of(), body));
    }

    /** An answer of any status. A request that was turned away for its login or the Org's rate is sent again. */
    public Response send(String method, String path, Map<String, String> headers, @Nullable RequestBody body)
            throws IOException {
        Login used = login(null);
        int logins = 1;
        for (int tries = 1; ; tries++) {
            var all = new HashMap<>(headers);
            all.put("Paddock-Login", used.secret());
            Response response = kubernetes.send(method, used.proxy() + path, all, body);
            if (response.code() == 401 && logins < 3) {
                response.close();
                used = login(used);
                logins++;
            } else if (response.code() == 429 && tries < RATE_LIMIT_TRIES) {
                response.close();
                pause();
            } else {
                return response;
            }
        }
    }

    /** The answer if it is a success. Otherwise it is closed, and its cause thrown. */
    public static Response succeeded(Response response) throws IOException {
        if (response.isSuccessful()) {
            return response;
        }
        try (response) {
            String text = response.peekBody(1 << 16).string().strip();
            JsonNode problem;
            try {
                problem = Json.MAPPER.readTree(text);
            } catch (JsonProcessingException _) {
                problem = Json.object();
            }
            if (!problem.has("detail")) {
                throw new ApiException(
                        response.code(),
                        "the API server can't reach Paddock's operator (%d): %s"
                                .formatted(
                                        response.code(), problem.path("message").asText(text)));
            }
            throw new ApiException(
                    response.code(),
                    (problem.has("reason") ? problem.get("reason").asText() + ": " : "")
                            + problem.get("detail").asText());
        }
    }

    /** Reads and closes an answer. */
    public static JsonNode json(Response response) throws IOException {
        try (response) {
            return Json.MAPPER.readTree(response.body().byteStream());
        }
    }

    /** Waits a second before another try. */
    public static void pause() throws IOException {
        try {
            Thread.sleep(Duration.ofSeconds(1));
        } catch (InterruptedException e) {
            throw new IOException(e);
        }
    }

    private synchronized Login login(@Nullable Login refused) throws IOException {
        if (login == null
                || (refused != null && login.secret().equals(refused.secret()))
                || Instant.now().isAfter(login.renewAt())) {
            byte[] random = new byte[32];
            new SecureRandom().nextBytes(random);
            String secret = HexFormat.of().formatHex(random);
            ObjectNode resource =
                    Json.object().put("apiVersion", "paddock.dev/v1alpha1").put("kind", "Login");
            resource.putObject("metadata")
                    .put("name", Digest.of(secret.getBytes(UTF_8)).hex());
            resource.set("spec", kubernetes.user());
            String namespace;
            try {
                namespace = kubernetes
                        .create(Org.API + "/logins", resource)
                        .at("/spec/operatorNamespace")
                        .asText();
            } catch (StatusException e) {
                throw e.code() == 404 ? new IOException("Paddock is not installed in this cluster", e) : e;
            }
            login = new Login(
                    secret,
                    "/api/v1/namespaces/" + namespace + "/services/https:paddock-api:https/proxy",
                    Instant.now().plus(LOGIN_LIFE));
        }
        return login;
    }
}
