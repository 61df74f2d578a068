package dev.paddock.operator.kube;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.ZoneOffset;

/** Makes the operator's one Kubernetes client, and its clock. */
public final class Clients {
    @Produces
    @Singleton
    KubernetesClient kubernetes() {
        Config config = Config.autoConfigure(null);
        // Callers retry with a status that says why; the default of ten hidden retries would only hide it.
        config.setRequestRetryBackoffLimit(2);
        return new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(
                        new KubernetesSerialization(new ObjectMapper().registerModule(LenientResources.module()), true))
                .build();
    }

    @Produces
    @Singleton
    Clock clock() {
        return Clock.tickMillis(ZoneOffset.UTC);
    }

    /** What the API server said, without the client's account of the request. */
    public static String cause(KubernetesClientException e) {
        return e.getStatus() != null && e.getStatus().getMessage() != null
                ? e.getStatus().getMessage()
                : "the Kubernetes API did not answer: " + e.getMessage();
    }
}
