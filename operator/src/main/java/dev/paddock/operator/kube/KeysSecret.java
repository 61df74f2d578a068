package dev.paddock.operator.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.Json;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.net.HttpURLConnection;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Function;

/** The Secret that holds the operator's own keys. The chart doesn't own it, so it outlasts an uninstall. */
@Singleton
public final class KeysSecret {
    private final KubernetesClient client;
    private final Settings settings;

    KeysSecret(KubernetesClient client, Settings settings) {
        this.client = client;
        this.settings = settings;
    }

    /** Stores what {@code change} makes of the JSON under a key, and returns it. It may be called more than once. */
    public synchronized <T> T update(String key, Class<T> type, Function<Optional<T>, T> change) {
        while (true) {
            try {
                return updateOnce(key, type, change);
            } catch (KubernetesClientException e) {
                // Replicas start together.
                if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
                    throw e;
                }
            }
        }
    }

    private <T> T updateOnce(String key, Class<T> type, Function<Optional<T>, T> change) {
        var secrets = client.secrets().inNamespace(settings.namespace());
        Secret stored = secrets.withName(Release.KEYS_SECRET).get();
        Optional<String> before =
                Optional.ofNullable(stored).map(secret -> secret.getData().get(key));
        T value = change.apply(before.map(
                text -> Json.read(new String(Base64.getDecoder().decode(text), UTF_8), type)));
        String after = Base64.getEncoder().encodeToString(Json.bytes(value));
        if (stored == null) {
            secrets.resource(new SecretBuilder()
                            .withNewMetadata()
                            .withName(Release.KEYS_SECRET)
                            .endMetadata()
                            .addToData(key, after)
                            .build())
                    .create();
        } else if (!before.equals(Optional.of(after))) {
            secrets.resource(stored.edit().addToData(key, after).build()).update();
        }
        return value;
    }
}
