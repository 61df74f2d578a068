package dev.paddock.operator.keys;

import dev.paddock.operator.kube.Clients;
import dev.paddock.operator.kube.Durations;
import dev.paddock.operator.kube.KeysSecret;
import dev.paddock.operator.kube.Settings;
import dev.paddock.operator.kube.Threads;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jboss.logging.Logger;

/** The generations of runner keys. New pods get the newest, and an older one is kept while a pod has it. */
@Singleton
public final class GatewayKeys {
    private static final Logger LOG = Logger.getLogger(GatewayKeys.class);
    private static final Duration RETRY = Duration.ofSeconds(10);

    private final KeysSecret secret;
    private final Clock clock;
    private final Duration lifetime;
    private final String label;
    private volatile List<Generation> generations = List.of();
    private volatile Instant due = Instant.MIN;

    GatewayKeys(KeysSecret secret, Settings settings, Clock clock) {
        this.secret = secret;
        this.clock = clock;
        lifetime = Durations.parse(settings.keyLifetime());
        label = settings.keyGeneration().orElse("");
    }

    /** Reads the keys, and adds a generation if one is due. The last, and those that {@code inUse} names, stay. */
    public void load(Predicate<String> inUse) {
        Instant now = clock.instant();
        List<Generation.Stored> stored = List.of(secret.update("gateway.json", Generation.Stored[].class, before -> {
            List<Generation.Stored> known = before.map(List::of).orElse(List.of());
            if (!known.isEmpty() && known.getLast().label().equals(label) && now.isBefore(end(known.getLast()))) {
                return known.toArray(Generation.Stored[]::new);
            }
            LOG.info("making a new gateway CA and capability key");
            return Stream.concat(
                            known.stream().filter(old -> old.equals(known.getLast()) || inUse.test(old.id())),
                            Stream.of(Generation.Stored.create(label, now, lifetime)))
                    .toArray(Generation.Stored[]::new);
        }));
        generations = stored.stream().map(Generation::new).toList();
        due = end(stored.getLast());
    }

    /** Rotates for as long as the operator runs, and calls {@code rotated} each time. */
    public void keepFresh(Predicate<String> inUse, Runnable rotated) {
        Threads.start("keys", () -> {
            while (true) {
                Thread.sleep(Duration.between(clock.instant(), due).plusMillis(1));
                try {
                    load(inUse);
                    rotated.run();
                } catch (KubernetesClientException e) {
                    LOG.errorf("the keys could not be rotated: %s", Clients.cause(e));
                    Thread.sleep(RETRY);
                }
            }
        });
    }

    public Generation current() {
        return generations.getLast();
    }

    public Optional<Generation> find(String id) {
        return generations.stream()
                .filter(generation -> generation.id().equals(id))
                .findAny();
    }

    /** A TLS context that shows each runner the certificate of the generation that it names. */
    public SSLContext tls() throws GeneralSecurityException {
        var context = SSLContext.getInstance("TLSv1.3");
        context.init(new KeyManager[] {new ByServerName(() -> generations)}, new TrustManager[0], null);
        return context;
    }

    private Instant end(Generation.Stored generation) {
        return Instant.parse(generation.createdAt()).plus(lifetime);
    }
}
