package dev.paddock.operator.kube;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.core.Json;
import dev.paddock.crds.Resource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** Writes a resource's status in one request, and never to a namesake that has replaced it. */
@Singleton
public final class Statuses {
    private final KubernetesClient client;
    private final Cache<String, Object> written = Caffeine.newBuilder()
            .maximumSize(1000)
            .expireAfterWrite(Duration.ofSeconds(10))
            .build();
    private final Semaphore writes = new Semaphore(16, true);

    Statuses(KubernetesClient client) {
        this.client = client;
    }

    /** The status as last written, which a cached resource may not show yet. */
    @SuppressWarnings("unchecked") // a UID has one kind
    public <T> Optional<T> shown(Resource<?, T> resource) {
        return Optional.ofNullable(
                        (T) written.getIfPresent(resource.getMetadata().getUid()))
                .or(() -> Optional.ofNullable(resource.getStatus()));
    }

    /** Does nothing when the resource already shows this status, or is gone. */
    public <T> void write(Resource<?, T> resource, T status) {
        if (shown(resource).equals(Optional.of(status))) {
            return;
        }
        ArrayNode patch = Json.MAPPER.createArrayNode();
        // A UID is immutable, so the API server refuses this line for a namesake.
        patch.addObject()
                .put("op", "test")
                .put("path", "/metadata/uid")
                .put("value", resource.getMetadata().getUid());
        patch.addObject().put("op", "add").put("path", "/status").set("value", Json.MAPPER.valueToTree(status));
        writes.acquireUninterruptibly();
        try {
            client.resource(resource).subresource("status").patch(PatchContext.of(PatchType.JSON), patch.toString());
            written.put(resource.getMetadata().getUid(), status);
        } catch (KubernetesClientException e) {
            if (e.getCode() != 404) {
                throw e;
            }
        } finally {
            writes.release();
        }
    }
}
