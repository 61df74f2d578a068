package dev.paddock.operator.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.Json;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Map;

/** Labels an object in one request. */
public final class Labels {
    private Labels() {}

    public static void add(io.fabric8.kubernetes.client.dsl.Resource<?> object, String label, String value) {
        add(object, Map.of(label, value));
    }

    public static void add(io.fabric8.kubernetes.client.dsl.Resource<?> object, Map<String, String> labels) {
        object.patch(
                PatchContext.of(PatchType.JSON_MERGE),
                new String(Json.bytes(Map.of("metadata", Map.of("labels", labels))), UTF_8));
    }
}
