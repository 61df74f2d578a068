package dev.paddock.operator.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.core.Digest;
import dev.paddock.crds.Login;
import dev.paddock.operator.kube.AdmissionProof;
import dev.paddock.operator.kube.Clients;
import dev.paddock.operator.kube.Threads;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.api.model.authentication.UserInfoBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.logging.Logger;

/**
 * Identifies a CLI that has no token. It creates a Login named after the hash of a secret, admission pins that to its
 * user, and it sends the secret here. So the operator never sees a Kubernetes credential.
 */
@Singleton
final class Logins {
    private static final Logger LOG = Logger.getLogger(Logins.class);

    /** How long a Login waits for its first use, and how long its secret works after that. */
    private static final Duration LIFE = Duration.ofMinutes(2);

    private final Cache<String, UserInfo> sessions =
            Caffeine.newBuilder().maximumSize(5000).expireAfterWrite(LIFE).build();
    private final KubernetesClient client;
    private final AdmissionProof proof;
    private final Clock clock;

    /** Whether Logins from a time when the policy may not have been in force are still stored. */
    private final AtomicBoolean suspect = new AtomicBoolean(true);

    Logins(KubernetesClient client, AdmissionProof proof, Clock clock) {
        this.client = client;
        this.proof = proof;
        this.clock = clock;
    }

    void start(@Observes StartupEvent event) {
        proof.onChange(() -> {
            suspect.set(true);
            sweep();
        });
        Threads.start("logins", () -> {
            while (true) {
                sweep();
                Thread.sleep(LIFE);
            }
        });
    }

    Optional<UserInfo> user(String secret) {
        String name = Digest.of(secret.getBytes(UTF_8)).hex();
        return Optional.ofNullable(sessions.getIfPresent(name)).or(() -> redeem(name));
    }

    private Optional<UserInfo> redeem(String name) {
        discardSuspects();
        var stored = client.resources(Login.class).withName(name);
        Login login = stored.get();
        if (login == null || login.unreadable().isPresent() || isStale(login)) {
            // A request with the same secret may just have redeemed it.
            return Optional.ofNullable(sessions.getIfPresent(name));
        }
        proof.gap("paddock-logins", forgery()).ifPresent(gap -> {
            suspect.set(true);
            throw new Problem(Response.Status.SERVICE_UNAVAILABLE, "no login is honoured, since " + gap);
        });
        Login.Spec spec = login.getSpec();
        UserInfo user = new UserInfoBuilder()
                .withUsername(spec.username())
                .withUid(spec.uid())
                .withGroups(requireNonNullElse(spec.groups(), List.of()))
                .withExtra(requireNonNullElse(spec.extra(), Map.of()))
                .build();
        sessions.put(name, user);
        Threads.start("login", stored::delete);
        return Optional.of(user);
    }

    private synchronized void discardSuspects() {
        if (suspect.get() && proof.gap("paddock-logins", forgery()).isEmpty()) {
            client.resources(Login.class).delete();
            sessions.invalidateAll();
            suspect.set(false);
        }
    }

    private void sweep() {
        try {
            discardSuspects();
            client
                    .resources(Login.class)
                    .list(new ListOptionsBuilder().withLimit(1000L).build())
                    .getItems()
                    .stream()
                    .filter(this::isStale)
                    .forEach(login -> client.resource(login).delete());
        } catch (KubernetesClientException e) {
            LOG.warnf("unused Logins could not be deleted: %s", Clients.cause(e));
        }
    }

    private boolean isStale(Login login) {
        return Instant.parse(login.getMetadata().getCreationTimestamp())
                .plus(LIFE)
                .isBefore(clock.instant());
    }

    private static Login forgery() {
        var login = new Login();
        login.setMetadata(
                new ObjectMetaBuilder().withName("paddock-admission-probe").build());
        login.setSpec(new Login.Spec("paddock:nobody", null, null, null, null));
        return login;
    }
}
