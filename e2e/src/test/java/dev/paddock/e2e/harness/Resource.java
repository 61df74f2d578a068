package dev.paddock.e2e.harness;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Waiting.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.awaitility.core.ConditionTimeoutException;

/** One Kubernetes object, which need not exist. The namespace of a cluster-scoped one is empty. */
public record Resource(String apiVersion, String kind, String namespace, String name) {

    public static final String PADDOCK = "paddock.dev/v1alpha1";

    public static Resource of(JsonNode object) {
        return new Resource(
                object.path("apiVersion").asText(),
                object.path("kind").asText(),
                object.at("/metadata/namespace").asText(),
                object.at("/metadata/name").asText());
    }

    /** An object of this identity with the fields that the YAML gives. */
    public ObjectNode with(String fields) {
        ObjectNode object = yaml(fields).put("apiVersion", apiVersion).put("kind", kind);
        ObjectNode metadata = object.withObjectProperty("metadata").put("name", name);
        if (!namespace.isEmpty()) {
            metadata.put("namespace", namespace);
        }
        return object;
    }

    public JsonNode get() {
        return Kube.get(path());
    }

    /** A JSON merge patch, written as YAML. */
    public void patch(String fields) {
        tryPatch(fields).succeeded();
    }

    public Command tryPatch(String fields) {
        return kubectl("patch", plural(), name, "--namespace=" + namespace, "--type=merge", "--patch=" + yaml(fields));
    }

    public String describe() {
        return kubectl("describe", plural(), name, "--namespace=" + namespace).succeeded();
    }

    /** Asks for deletion, if it exists, and doesn't wait. */
    public void delete() {
        if (!get().isMissingNode()) {
            Kube.client().raw(path(), "DELETE", "{\"propagationPolicy\": \"Background\"}");
        }
    }

    /** The object, once it satisfies the condition. A failure shows it as it last was. */
    public JsonNode await(String what, Predicate<JsonNode> condition) {
        try {
            return eventually(what).until(this::get, condition);
        } catch (ConditionTimeoutException _) {
            JsonNode last = get();
            throw new AssertionError("%s %s never became %s: %s".formatted(kind, name, what, gist(last)));
        }
    }

    /** A status with its explanation first, short enough to read. */
    static String gist(JsonNode object) {
        JsonNode status = object.path("status");
        return "%s %s %.3000s"
                .formatted(
                        status.path("reason").asText(),
                        status.path("message").asText(),
                        status.isMissingNode() ? "no status" : status)
                .strip();
    }

    /** Reports each change to it, or to any of its kind in the namespace if the name is empty, until closed. A watch that is lost reports a missing node. */
    public Watch watch(Consumer<JsonNode> listener) {
        int slash = apiVersion.indexOf('/');
        var type = new ResourceDefinitionContext.Builder()
                .withGroup(apiVersion.substring(0, Math.max(slash, 0)))
                .withVersion(apiVersion.substring(slash + 1))
                .withKind(kind)
                .withPlural(plural())
                .withNamespaced(!namespace.isEmpty())
                .build();
        return Kube.client()
                .genericKubernetesResources(type)
                .inNamespace(namespace)
                .withFields(name.isEmpty() ? Map.of() : Map.of("metadata.name", name))
                // Without a version the API server streams a list, which an older etcd refuses for ever in silence.
                .withResourceVersion(Kube.get(collection() + "?limit=1")
                        .at("/metadata/resourceVersion")
                        .asText())
                .watch(new Watcher<>() {
                    @Override
                    public void eventReceived(Action action, GenericKubernetesResource object) {
                        listener.accept(Json.tree(object));
                    }

                    @Override
                    public void onClose(WatcherException cause) {
                        listener.accept(MissingNode.getInstance());
                    }
                });
    }

    public void awaitGone() {
        await("deleted", JsonNode::isMissingNode);
    }

    public JsonNode awaitReady() {
        return awaitReady("True");
    }

    /** Its {@code Ready} condition, once that is false. */
    public JsonNode awaitNotReady() {
        return condition(awaitReady("False"), "Ready");
    }

    private JsonNode awaitReady(String status) {
        return await(
                "Ready=" + status,
                object -> isObserved(object)
                        && condition(object, "Ready").path("status").asText().equals(status));
    }

    private static boolean isObserved(JsonNode object) {
        return object.at("/status/observedGeneration").asLong()
                == object.at("/metadata/generation").asLong();
    }

    public static JsonNode condition(JsonNode object, String type) {
        return Json.where(object.at("/status/conditions"), "type", type).stream()
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    /** The first Kubernetes Event about it with that reason, once there is one. */
    public JsonNode awaitEvent(String reason) {
        return eventually("an Event " + reason + " on " + name)
                .until(() -> Json.where(events(), "reason", reason), found -> !found.isEmpty())
                .getFirst();
    }

    public JsonNode events() {
        return Kube.get("/api/v1/events?fieldSelector=involvedObject.uid="
                        + get().at("/metadata/uid").asText())
                .path("items");
    }

    public String path() {
        return collection() + "/" + name;
    }

    public String collection() {
        return (apiVersion.contains("/") ? "/apis/" : "/api/") + apiVersion
                + (namespace.isEmpty() ? "" : "/namespaces/" + namespace) + "/" + plural();
    }

    private String plural() {
        return kind.toLowerCase(Locale.ROOT).replaceFirst("y$", "ie").replaceFirst("ss$", "sse") + "s";
    }
}
