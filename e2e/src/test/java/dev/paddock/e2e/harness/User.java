package dev.paddock.e2e.harness;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Waiting.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;

/** Someone other than the administrator, before the Kubernetes API. A write answers with why it was refused, if it was. */
public record User(String name) {

    public static final User OPERATOR = of(new Resource("v1", "ServiceAccount", Release.NAMESPACE, "paddock"));

    public static User of(Resource account) {
        return new User("system:serviceaccount:" + account.namespace() + ":" + account.name());
    }

    /** The resource is written as {@code pods}, {@code pods/exec} or {@code orgs.paddock.dev}. */
    public boolean can(String verb, String resource, String namespace) {
        String[] parts = (resource + "/").split("/", -1);
        String[] type = (parts[0] + (parts[0].contains(".") ? "" : ".")).split("\\.", 2);
        JsonNode review = yaml("""
                apiVersion: authorization.k8s.io/v1
                kind: SubjectAccessReview
                spec:
                  user: '%s'
                  groups: ['system:authenticated']
                  resourceAttributes: {verb: '%s', resource: '%s', group: '%s', subresource: '%s', namespace: '%s'}
                """.formatted(name, verb, type[0], type[1], parts[1], namespace));
        return Kube.post("/apis/authorization.k8s.io/v1/subjectaccessreviews", review)
                .at("/status/allowed")
                .asBoolean();
    }

    /** A new binding takes a moment to reach the authorizer. */
    public User awaitRight(String verb, String resource, String namespace) {
        eventually(name + " to be allowed to " + verb + " " + resource).until(() -> can(verb, resource, namespace));
        return this;
    }

    public Optional<String> create(JsonNode object) {
        return send("POST", Resource.of(object).collection(), "application/json", object);
    }

    /** A dry run, which admission judges like any other. */
    public Optional<String> tryCreate(JsonNode object) {
        return send("POST", Resource.of(object).collection() + "?dryRun=All", "application/json", object);
    }

    /** A JSON merge patch, written as YAML. */
    public Optional<String> patch(Resource resource, String fields) {
        return send("PATCH", resource.path(), "application/merge-patch+json", yaml(fields));
    }

    /** Sets a grant's decision in their own name. */
    public Optional<String> decide(Resource grant, String decision) {
        return patch(grant, "spec: {decision: %s, decidedBy: '%s'}".formatted(decision, name));
    }

    public Optional<String> tryPatch(Resource resource, String fields) {
        return send("PATCH", resource.path() + "?dryRun=All", "application/merge-patch+json", yaml(fields));
    }

    private Optional<String> send(String method, String path, String type, JsonNode body) {
        var http = Kube.client().getHttpClient();
        var request = http.newHttpRequestBuilder()
                .uri(Kube.client().getMasterUrl() + path.substring(1))
                .header("Impersonate-User", name)
                .method(method, type, body.toString())
                .build();
        var response = http.sendAsync(request, String.class).join();
        return response.isSuccessful()
                ? Optional.empty()
                : Optional.of(Json.parse(response.body()).path("message").asText());
    }
}
