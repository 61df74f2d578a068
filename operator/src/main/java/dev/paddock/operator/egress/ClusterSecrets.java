package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.UPSTREAM_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.paddock.core.policy.SecretKeyRef;
import dev.paddock.operator.kube.Clients;
import dev.paddock.operator.kube.Secrets;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.NonDeletingOperation;
import jakarta.inject.Singleton;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Credentials as Kubernetes Secrets in an Org's namespace. */
@Singleton
final class ClusterSecrets implements SecretStore {
    private final Secrets secrets;
    private final KubernetesClient client;

    ClusterSecrets(Secrets secrets, KubernetesClient client) {
        this.secrets = secrets;
        this.client = client;
    }

    @Override
    public Optional<String> find(String namespace, SecretKeyRef ref) {
        return secrets.find(namespace, ref.name(), ref.key());
    }

    @Override
    public void forget(String namespace, SecretKeyRef ref) {
        secrets.forget(namespace, ref.name());
    }

    @Override
    public Map<String, String> readOwn(String namespace, String name) {
        return attempt(
                        name,
                        () -> Optional.ofNullable(client.secrets()
                                .inNamespace(namespace)
                                .withName(name)
                                .get()))
                .stream()
                .flatMap(secret -> secret.getData().entrySet().stream())
                .collect(toMap(
                        Map.Entry::getKey,
                        entry -> new String(Base64.getDecoder().decode(entry.getValue()), UTF_8)));
    }

    @Override
    public void writeOwn(String namespace, String name, Map<String, String> data) {
        Secret secret = new SecretBuilder()
                .withNewMetadata()
                .withNamespace(namespace)
                .withName(name)
                .addToLabels("app.kubernetes.io/managed-by", "paddock")
                .endMetadata()
                .withStringData(data)
                .build();
        attempt(name, () -> client.resource(secret).createOr(NonDeletingOperation::update));
    }

    private static <T> T attempt(String name, Supplier<T> request) {
        try {
            return request.get();
        } catch (KubernetesClientException e) {
            throw UPSTREAM_ERROR
                    .because("the refresh token can't be kept in the Secret %s: %s".formatted(name, Clients.cause(e)))
                    .exception();
        }
    }
}
