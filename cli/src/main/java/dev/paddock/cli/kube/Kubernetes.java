package dev.paddock.cli.kube;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.kube.Kubeconfig.Section;
import dev.paddock.core.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import okhttp3.Headers;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** The API server, as the kubeconfig's user. Paths start with a slash and may have a query. Threads may share it. */
public final class Kubernetes implements AutoCloseable {
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(70);
    private static final long WATCH_SECONDS = 60;

    private final Kubeconfig config;
    private final Route route;
    private @Nullable Session session;
    private volatile Duration patience = ANSWER_TIMEOUT;

    private record Session(OkHttpClient client, Credentials credentials) {}

    Kubernetes(Kubeconfig config) throws IOException {
        this.config = config;
        this.route = Route.of(config);
    }

    /** For requests whose work grows with the store, and which are silent meanwhile. */
    public Kubernetes withoutTimeout() {
        patience = Duration.ZERO;
        return this;
    }

    public JsonNode get(String path) throws IOException {
        return json("GET", path, "application/json", null);
    }

    /** Empty if there is no such object. */
    public Optional<JsonNode> find(String path) throws IOException {
        return getUnless(404, path);
    }

    /** Empty if the user may not read it. */
    public Optional<JsonNode> getIfAllowed(String path) throws IOException {
        return getUnless(403, path);
    }

    public JsonNode create(String collection, JsonNode object) throws IOException {
        return json("POST", collection, "application/json", object);
    }

    /** A JSON merge patch. */
    public JsonNode patch(String path, JsonNode patch) throws IOException {
        return json("PATCH", path, "application/merge-patch+json", patch);
    }

    public void delete(String path) throws IOException {
        json("DELETE", path, "application/json", Json.object().put("propagationPolicy", "Background"));
    }

    /**
     * Watches an object of a collection, from the state that the caller has, until it satisfies the condition or the
     * time is up. Answers with its last state.
     */
    public JsonNode await(String collection, JsonNode object, Predicate<JsonNode> condition, Duration limit)
            throws IOException {
        String name = object.at("/metadata/name").asText();
        Instant deadline = Instant.now().plus(limit);
        JsonNode last = object;
        boolean satisfied = condition.test(last);
        while (!satisfied && Instant.now().isBefore(deadline)) {
            long seconds = Math.clamp(Duration.between(Instant.now(), deadline).toSeconds(), 1, WATCH_SECONDS);
            String watch = collection + "?watch=true&fieldSelector=metadata.name%3D" + name + "&timeoutSeconds="
                    + seconds + "&resourceVersion="
                    + last.at("/metadata/resourceVersion").asText();
            try (Response response = succeeded(send("GET", watch, Map.of(), null))) {
                var lines = response.body().source();
                for (String line; !satisfied && (line = lines.readUtf8Line()) != null; ) {
                    JsonNode event = Json.read(line);
                    switch (event.path("type").asText()) {
                        case "DELETED" -> {
                            // Its last state may be the one awaited: a run can be deleted as soon as it ends.
                            if (!condition.test(event.path("object"))) {
                                throw new StatusException(404, name + " was deleted");
                            }
                            return event.path("object");
                        }
                        // The version to start from has been forgotten.
                        case "ERROR" -> last = get(collection + "/" + name);
                        default -> last = event.path("object");
                    }
                    satisfied = condition.test(last);
                }
            }
        }
        return last;
    }

    /**
     * Any request, such as one to a Service's proxy. The answer may have any status, and the caller closes it. The body
     * is sent again after a 401, with fresh credentials.
     */
    public Response send(String method, String path, Map<String, String> headers, @Nullable RequestBody body)
            throws IOException {
        var request = new Request.Builder()
                .url(route.url(path))
                .headers(Headers.of(headers))
                .header("User-Agent", "paddock")
                .method(method, body == null && !List.of("GET", "HEAD").contains(method) ? RequestBody.EMPTY : body);
        impersonate(request, config.user());
        Session used = session(null);
        Response response = send(request, used);
        if (response.code() == 401 && config.user().fields().hasNonNull("exec")) {
            response.close();
            return send(request, session(used));
        }
        return response;
    }

    /** Who the API server takes the user for. */
    public String username() throws IOException {
        return user().path("username").asText();
    }

    /** The same, with the UID, groups and extras. */
    public JsonNode user() throws IOException {
        JsonNode review =
                Json.object().put("apiVersion", "authentication.k8s.io/v1").put("kind", "SelfSubjectReview");
        return create("/apis/authentication.k8s.io/v1/selfsubjectreviews", review)
                .at("/status/userInfo");
    }

    /** The context's namespace. */
    Optional<String> namespace() {
        return config.namespace();
    }

    @Override
    public synchronized void close() {
        if (session != null) {
            session.client().connectionPool().evictAll();
        }
    }

    private Response send(Request.Builder request, Session with) throws IOException {
        Optional<String> token = with.credentials().token();
        // As with kubectl, no credential travels in plain HTTP.
        if (token.isPresent() && route.server().isHttps()) {
            request.header("Authorization", "Bearer " + token.get());
        }
        Request built = request.build();
        try {
            // A request that changes something may have arrived, even if its connection broke.
            return with.client()
                    .newBuilder()
                    .readTimeout(patience)
                    .writeTimeout(patience)
                    .retryOnConnectionFailure(built.method().equals("GET"))
                    .build()
                    .newCall(built)
                    .execute();
        } catch (IOException e) {
            throw new IOException(
                    "the API server %s:%d can't be reached: %s"
                            .formatted(route.server().host(), route.server().port(), e.getMessage()),
                    e);
        }
    }

    @SuppressWarnings("ReferenceEquality") // another thread may have replaced the one that was refused
    private synchronized Session session(@Nullable Session refused) throws IOException {
        if (session == null
                || session == refused
                || Instant.now().isAfter(session.credentials().expiresAt())) {
            var credentials = Credentials.of(config);
            var client = new OkHttpClient.Builder()
                    .protocols(List.of(Protocol.HTTP_1_1))
                    .followRedirects(false);
            Tls.configure(client, config.cluster(), credentials.identity());
            route.configure(client);
            session = new Session(client.build(), credentials);
        }
        return session;
    }

    private static void impersonate(Request.Builder request, Section user) {
        user.text("as").ifPresent(name -> request.header("Impersonate-User", name));
        user.text("as-uid").ifPresent(uid -> request.header("Impersonate-Uid", uid));
        user.fields().path("as-groups").forEach(group -> request.addHeader("Impersonate-Group", group.asText()));
    }

    private Optional<JsonNode> getUnless(int code, String path) throws IOException {
        try {
            return Optional.of(get(path));
        } catch (StatusException e) {
            if (e.code() == code) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private JsonNode json(String method, String path, String type, @Nullable JsonNode body) throws IOException {
        RequestBody content = body == null ? null : RequestBody.create(Json.bytes(body), null);
        try (Response response =
                succeeded(send(method, path, Map.of("Accept", "application/json", "Content-Type", type), content))) {
            return Json.MAPPER.readTree(response.body().byteStream());
        }
    }

    private static Response succeeded(Response response) throws IOException {
        if (response.isSuccessful()) {
            return response;
        }
        try (response) {
            if (response.code() == 401) {
                throw new StatusException(401, "the API server doesn't accept the kubeconfig's credentials; log in");
            }
            String text = response.peekBody(1 << 16).string().strip();
            String plain = "the API server answered %d to %s: %s"
                    .formatted(response.code(), response.request().url().encodedPath(), text);
            try {
                throw new StatusException(
                        response.code(),
                        Json.MAPPER.readTree(text).path("message").asText(plain));
            } catch (JsonProcessingException _) {
                throw new StatusException(response.code(), plain);
            }
        }
    }
}
