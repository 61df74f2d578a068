package dev.paddock.operator.keys;

import dev.paddock.operator.kube.KeysSecret;
import dev.paddock.operator.kube.Release;
import dev.paddock.operator.kube.Settings;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.quarkus.tls.runtime.KeyStoreAndKeyCertOptions;
import io.quarkus.tls.runtime.KeyStoreProvider;
import io.smallrye.common.annotation.Identifier;
import io.vertx.core.Vertx;
import io.vertx.core.net.KeyCertOptions;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;

/** The HTTP API's certificate: new at each start, from a CA that lasts and that clients find in a ConfigMap. */
@Singleton
@Identifier("api")
public final class ApiCertificate implements KeyStoreProvider {
    private static final Duration AUTHORITY_LIFE = Duration.ofDays(20 * 365);

    /** The longest that macOS accepts. */
    private static final Duration SERVER_LIFE = Duration.ofDays(820);

    private final KubernetesClient client;
    private final KeysSecret secret;
    private final Settings settings;
    private final Clock clock;

    ApiCertificate(KubernetesClient client, KeysSecret secret, Settings settings, Clock clock) {
        this.client = client;
        this.secret = secret;
        this.settings = settings;
        this.clock = clock;
    }

    @Override
    public KeyStoreAndKeyCertOptions getKeyStore(Vertx vertx) {
        Certified authority = secret.update(
                "api-ca.json",
                Certified.class,
                stored -> stored.orElseGet(() -> Certified.authority("Paddock API", clock.instant(), AUTHORITY_LIFE)));
        client.resource(new ConfigMapBuilder()
                        .withNewMetadata()
                        .withName(Release.CA_CONFIG_MAP)
                        .withNamespace(settings.namespace())
                        .endMetadata()
                        .addToData("ca.crt", authority.certificatePem())
                        .build())
                .createOr(existing -> existing.update());
        try {
            KeyStore store =
                    authority.server(hosts(), clock.instant(), SERVER_LIFE).keyStore();
            var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, new char[0]);
            return new KeyStoreAndKeyCertOptions(store, KeyCertOptions.wrap(keys));
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    private List<String> hosts() {
        String service = Release.API_SERVICE + "." + settings.namespace();
        return Stream.concat(
                        Stream.of(
                                Release.API_SERVICE,
                                service,
                                service + ".svc",
                                service + ".svc.cluster.local",
                                "localhost",
                                "127.0.0.1"),
                        settings.apiHosts().orElse(List.of()).stream())
                .toList();
    }
}
