package dev.paddock.e2e.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.File;
import java.util.stream.Stream;

/** The Kubernetes API as its administrator: kubectl where its behaviour matters, and one connection for the rest. */
public final class Kube {

    private static final KubernetesClient CLIENT = new KubernetesClientBuilder()
            .withConfig(Config.fromKubeconfig(new File(Env.get("KUBECONFIG"))))
            .build();

    private Kube() {}

    public static KubernetesClient client() {
        return CLIENT;
    }

    public static Command kubectl(String... words) {
        return kubectl(MissingNode.getInstance(), words);
    }

    /** With an object on standard input, for {@code -f -}. */
    public static Command kubectl(JsonNode stdin, String... words) {
        return Command.run(
                stdin.toString(),
                Stream.concat(Stream.of("kubectl"), Stream.of(words)).toList());
    }

    public static Resource apply(JsonNode object) {
        kubectl(object, "apply", "-f", "-").succeeded();
        return Resource.of(object);
    }

    public static Resource create(JsonNode object) {
        var resource = Resource.of(object);
        post(resource.collection(), object);
        return resource;
    }

    /** What is at that path, or a missing node. */
    public static JsonNode get(String path) {
        String body = CLIENT.raw(path);
        return body == null ? MissingNode.getInstance() : Json.parse(body);
    }

    public static JsonNode post(String path, JsonNode body) {
        return Json.parse(CLIENT.raw(path, "POST", body.toString()));
    }
}
