package dev.paddock.operator.kube;

import static dev.paddock.core.Reason.UPSTREAM_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.Executors;

/** Reads keys of Secrets in Org namespaces. A Secret is fetched, never watched, and kept for a few seconds. */
@Singleton
public final class Secrets {
    private record Name(String namespace, String name) {}

    private final LoadingCache<Name, Optional<Secret>> fetched;

    Secrets(KubernetesClient client) {
        // While a Secret is in steady use it is fetched again in the background, so that no caller waits for it.
        fetched = Caffeine.newBuilder()
                .refreshAfterWrite(Duration.ofSeconds(1))
                .expireAfterWrite(Duration.ofSeconds(3))
                .executor(Executors.newVirtualThreadPerTaskExecutor())
                .build(key -> Optional.ofNullable(client.secrets()
                        .inNamespace(key.namespace())
                        .withName(key.name())
                        .get()));
    }

    /** The value without the white space around it, or an {@code upstream_error} that says what is missing. */
    public String read(String namespace, String name, String key) {
        return find(namespace, name, key)
                .orElseThrow(() -> UPSTREAM_ERROR
                        .because("namespace %s has no Secret %s with the key %s; create it"
                                .formatted(namespace, name, key))
                        .exception());
    }

    /** Makes the next read a fresh one. */
    public void forget(String namespace, String name) {
        fetched.invalidate(new Name(namespace, name));
    }

    public Optional<String> find(String namespace, String name, String key) {
        try {
            return fetched.get(new Name(namespace, name))
                    .map(Secret::getData)
                    .map(data -> data.get(key))
                    .map(value -> new String(Base64.getDecoder().decode(value), UTF_8).strip());
        } catch (KubernetesClientException e) {
            throw UPSTREAM_ERROR
                    .because("the Secret %s could not be read: %s".formatted(name, Clients.cause(e)))
                    .exception();
        }
    }
}
