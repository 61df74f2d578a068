package dev.paddock.e2e.harness;

import static dev.paddock.e2e.harness.Json.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** Someone who has only {@code paddock-agent}, in one Org. A path without a leading slash lies beneath that Org's. */
public record Agent(TestOrg org, Resource account, String token) {

    public static Agent of(TestOrg org) {
        Resource account = org.serviceAccount("paddock-agent");
        User.of(account).awaitRight("create", "sandboxruns.paddock.dev", org.namespace());
        return new Agent(org, account, TestOrg.token(account, "paddock"));
    }

    /** The same requests with another token, or with none if it is empty. */
    public Agent bearing(String other) {
        return new Agent(org, account, other);
    }

    public Answer get(String path) {
        return send(request(path));
    }

    public Answer post(String path, Object body) {
        return send(posting(path, body));
    }

    public Answer put(String path, BodyPublisher body) {
        return send(request(path).PUT(body));
    }

    public HttpRequest.Builder posting(String path, Object body) {
        return request(path).header("Content-Type", "application/json").POST(BodyPublishers.ofString(body.toString()));
    }

    public HttpRequest.Builder request(String path) {
        String whole = path.startsWith("/") ? path : "/v1/orgs/" + org.name() + "/" + path;
        var request = HttpRequest.newBuilder(URI.create(Env.get("PADDOCK_URL") + whole))
                .timeout(Waiting.LIMIT);
        return token.isEmpty() ? request : request.header("Authorization", "Bearer " + token);
    }

    public static Answer send(HttpRequest.Builder request) {
        return new Answer(Unchecked.call(() -> Api.CLIENT.send(request.build(), BodyHandlers.ofString())));
    }

    /** Cancelling it drops the connection. */
    public static CompletableFuture<HttpResponse<String>> begin(HttpRequest.Builder request) {
        return Api.CLIENT.sendAsync(request.build(), BodyHandlers.ofString());
    }

    /** The body, which arrives only as it is read. */
    public static InputStream stream(HttpRequest.Builder request) {
        return Unchecked.call(() -> Api.CLIENT.send(request.build(), BodyHandlers.ofInputStream()))
                .body();
    }

    /** A spec on {@code toolbox} in the mode {@code workspace-write}, with these fields replaced. */
    public ObjectNode spec(String fields, JsonNode... operations) {
        return org.runObject(fields, operations).withObjectProperty("spec");
    }

    /** Creates an interactive run with these further fields, and doesn't wait for its pod. */
    public Run open(String fields) {
        return run(post("runs", spec(fields).put("interactive", true)));
    }

    /** The run that an answer has created. */
    public Run run(Answer created) {
        return new Run(org, Resource.of(created.json(201)));
    }

    /** The operation's result. */
    public JsonNode perform(Run run, JsonNode operation) {
        return post(run.apiPath() + "/operations", operation).json(200);
    }

    /** A kubeconfig with its token for the Kubernetes API, whose context has the Org's namespace. */
    public Path kubeconfig() {
        return kubeconfig(yaml("").put("token", TestOrg.token(account)));
    }

    /** The same with other credentials. */
    public Path kubeconfig(JsonNode user) {
        ObjectNode config = yaml("""
                apiVersion: v1
                kind: Config
                current-context: agent
                contexts: [{name: agent, context: {cluster: cluster, user: agent, namespace: %s}}]
                clusters: [{name: cluster, cluster: {server: '%s'}}]
                users: [{name: agent, user: %s}]
                """.formatted(org.namespace(), Kube.client().getMasterUrl(), user));
        config.withObject("/clusters/0/cluster")
                .put("certificate-authority", Kube.client().getConfiguration().getCaCertFile())
                .put(
                        "certificate-authority-data",
                        Kube.client().getConfiguration().getCaCertData());
        return Unchecked.call(() -> Files.writeString(Env.scratch().resolve("kubeconfig"), config.toString()));
    }
}
