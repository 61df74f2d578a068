package dev.paddock.e2e.harness;

import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The installed chart. Only a {@link DisruptiveTest} may change it. */
public final class Release {

    public static final String NAMESPACE = "paddock-system";
    public static final Resource DEPLOYMENT = new Resource("apps/v1", "Deployment", NAMESPACE, "paddock");

    private Release() {}

    /** The operator's pod, once it is ready and no other is left. */
    public static JsonNode operatorPod() {
        String selector = DEPLOYMENT
                .get()
                .at("/spec/selector/matchLabels")
                .propertyStream()
                .map(label -> label.getKey() + "=" + label.getValue().asText())
                .collect(joining(","));
        return eventually("one ready operator pod")
                .until(
                        () -> Kube.get("/api/v1/namespaces/" + NAMESPACE + "/pods?labelSelector=" + selector)
                                .path("items"),
                        pods -> pods.size() == 1 && isReady(pods.get(0)))
                .get(0);
    }

    private static boolean isReady(JsonNode pod) {
        return !pod.path("metadata").has("deletionTimestamp")
                && Resource.condition(pod, "Ready").path("status").asText().equals("True");
    }

    /** Deletes the operator's pod with these options of kubectl's, and waits until the next is ready. */
    public static void restart(String... options) {
        String pod = operatorPod().at("/metadata/name").asText();
        kubectl(Stream.concat(Stream.of("delete", "pod", pod, "--namespace", NAMESPACE), Stream.of(options))
                        .toArray(String[]::new))
                .succeeded();
        operatorPod();
    }

    /** Scales to no replica, and waits until the pods are gone. */
    public static void stop() {
        DEPLOYMENT.patch("spec: {replicas: 0}");
        eventually("the operator to stop")
                .until(() -> Kube.get("/api/v1/namespaces/" + NAMESPACE + "/pods")
                        .path("items")
                        .isEmpty());
    }

    /** Sets values, each as {@code NAME=JSON}, and keeps the others. */
    public static void upgrade(String... values) {
        Command.run(
                        "helm",
                        "upgrade",
                        "paddock",
                        Env.file("helm/paddock").toString(),
                        "--namespace",
                        NAMESPACE,
                        "--reuse-values",
                        "--force-conflicts",
                        "--set-json",
                        String.join(",", values))
                .succeeded();
        kubectl(
                        "rollout",
                        "status",
                        "deployment/paddock",
                        "--namespace",
                        NAMESPACE,
                        "--timeout=" + Waiting.LIMIT.toSeconds() + "s")
                .succeeded();
    }

    /** How often this operator has verified the signatures of the manifests whose name matches, by its log. */
    public static long verifications(Resource manifests) {
        String log = Kube.client()
                .pods()
                .inNamespace(NAMESPACE)
                .withName(operatorPod().at("/metadata/name").asText())
                .getLog();
        return Pattern.compile("verified manifest " + manifests.namespace() + "/" + manifests.name() + "\\b")
                .matcher(log)
                .results()
                .count();
    }

    /** The Service lags a moment behind the pod. */
    public static void awaitApi() {
        eventually("PADDOCK_URL to answer")
                .ignoreExceptions()
                .until(() -> new Api("").get("/v1/orgs/acme/runs/any/events").statusCode() == 401);
    }
}
