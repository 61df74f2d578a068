package dev.paddock.e2e.evidence;

import static dev.paddock.e2e.harness.Json.yaml;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Api;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.User;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** An interactive run, as a client that repeats each request until it is answered, and remembers what it was told. */
public final class OpenRun {
    private static final Set<String> OPEN_PHASES = Set.of("Pending", "Running");
    private static final String BRIEFLY = "timeout=2";

    private final Api api;
    private final String path;
    private final JsonNode created;
    private final Map<String, JsonNode> told = Collections.synchronizedMap(new LinkedHashMap<>());
    private volatile String phase = "";

    public OpenRun(TestOrg org, Api api, String... modes) {
        this.api = api;
        String runs = "/v1/orgs/" + org.name() + "/runs";
        JsonNode spec = yaml("{runnerManifest: toolbox, interactive: true, sandboxModes: %s, idempotencyKey: %s}"
                .formatted(Json.tree(modes), TestOrg.uniqueName("key")));
        created = insist(
                runs + "?wait=true&" + BRIEFLY,
                spec,
                run -> run.has("metadata") && !run.at("/status/phase").asText().equals("Pending"));
        path = runs + "/" + name();
    }

    /** The API as an agent of the Org. */
    public static Api agent(TestOrg org) {
        Resource account = org.serviceAccount("paddock-agent");
        User.of(account).awaitRight("create", "sandboxruns.paddock.dev", org.namespace());
        return new Api(TestOrg.token(account, "paddock"));
    }

    public String name() {
        return created.at("/metadata/name").asText();
    }

    public String path() {
        return path;
    }

    Resource pod() {
        return new Resource(
                "v1",
                "Pod",
                created.at("/metadata/namespace").asText(),
                created.at("/status/runner/pod").asText());
    }

    /** Returns the result, or the problem if the run takes no more. */
    public JsonNode send(String id, JsonNode operation) {
        JsonNode answer = insist(
                path + "/operations?" + BRIEFLY,
                operation.<ObjectNode>deepCopy().put("id", id),
                result -> !result.path("status").asText().equals("pending"));
        told.put(id, answer);
        return answer;
    }

    /** Each must succeed. */
    public void repeat(JsonNode operation, int times) {
        for (int i = 0; i < times; i++) {
            assertThat(send("op-" + i, operation).path("status").asText()).isEqualTo("ok");
        }
    }

    public void close() {
        phase = insist(
                        path + "/close?" + BRIEFLY,
                        yaml(""),
                        run -> run.has("metadata")
                                && !OPEN_PHASES.contains(run.at("/status/phase").asText()))
                .at("/status/phase")
                .asText();
    }

    /** By id, in order. */
    Map<String, JsonNode> told() {
        return told;
    }

    /** Empty until it is closed. */
    String phase() {
        return phase;
    }

    /** An API server that has just started may not know the caller yet, so 401 and 403 pass too. */
    private JsonNode insist(String target, JsonNode body, Predicate<JsonNode> settled) {
        Instant deadline = Instant.now().plus(Duration.ofMinutes(3));
        String last = "";
        while (Instant.now().isBefore(deadline)) {
            try {
                HttpResponse<byte[]> response = Post.to(api, target, body);
                last = response.statusCode() + " " + new String(response.body(), UTF_8);
                if (response.statusCode() < 500 && !Set.of(401, 403, 429).contains(response.statusCode())) {
                    JsonNode answer = Json.parse(new String(response.body(), UTF_8));
                    if (settled.test(answer)) {
                        return answer;
                    }
                }
            } catch (IllegalStateException e) {
                last = e.toString();
            }
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        }
        throw new AssertionError("%s was never answered: %s".formatted(target, last));
    }
}
