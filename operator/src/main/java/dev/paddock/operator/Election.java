package dev.paddock.operator;

import dev.paddock.operator.kube.Clients;
import dev.paddock.operator.kube.Labels;
import dev.paddock.operator.kube.Release;
import dev.paddock.operator.kube.Settings;
import dev.paddock.operator.kube.Threads;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jboss.logging.Logger;

/**
 * Chooses the active replica by a Lease, and has the Services lead to it alone by a label on its pod. The Lease only
 * avoids quarrels: it is the ledger's epoch that stops a replica which has been replaced.
 */
@Singleton
final class Election {
    private static final Logger LOG = Logger.getLogger(Election.class);
    private static final String ROLE = "paddock.dev/role";
    private static final String ACTIVE = "active";

    private final KubernetesClient client;
    private final String namespace;
    private final StoreSettings store;
    private volatile CompletableFuture<?> candidacy = new CompletableFuture<>();
    private volatile boolean standing;

    Election(KubernetesClient client, Settings settings, StoreSettings store) {
        this.client = client;
        this.store = store;
        namespace = settings.namespace();
    }

    /** Stops at once: this process must not touch another pod or status on its way out. */
    static void abdicate(String why) {
        LOG.errorf("%s, so this operator stops", why);
        Runtime.getRuntime().halt(1);
    }

    /** Whether the release can have several replicas. */
    boolean isHeld() {
        return store.postgres().isPresent();
    }

    /** Returns at once. {@code takeOver} runs if this replica is elected. */
    void stand(Threads.Task takeOver) {
        String pod = store.pod().orElseThrow();
        // A restarted container finds the label that its last life left.
        label(pod, "standby");
        standing = true;
        var callbacks = new LeaderCallbacks(
                () -> Threads.start("take over", () -> lead(pod, takeOver)),
                () -> {
                    if (standing) {
                        abdicate("the Lease was lost");
                    }
                },
                leader -> LOG.infof("the Lease is held by %s", leader));
        candidacy = client.leaderElector()
                .withConfig(new LeaderElectionConfigBuilder()
                        .withName(Release.OPERATOR)
                        .withLock(new LeaseLock(namespace, Release.OPERATOR, pod))
                        .withLeaseDuration(Duration.ofSeconds(15))
                        .withRenewDeadline(Duration.ofSeconds(10))
                        .withRetryPeriod(Duration.ofMillis(500))
                        .withReleaseOnCancel(true)
                        .withLeaderCallbacks(callbacks)
                        .build())
                .build()
                .start();
    }

    /** Gives up the Lease, so that another replica need not wait it out. */
    void withdraw() {
        standing = false;
        candidacy.cancel(true);
    }

    /** False if the election has broken down, which a restart mends. */
    boolean isSound() {
        return !standing || !candidacy.isDone();
    }

    private void lead(String pod, Threads.Task takeOver) {
        try {
            takeOver.run();
            label(pod, ACTIVE);
            for (Pod other : client.pods()
                    .inNamespace(namespace)
                    .withLabel(ROLE, ACTIVE)
                    .list()
                    .getItems()) {
                if (!other.getMetadata().getName().equals(pod)) {
                    label(other.getMetadata().getName(), "standby");
                }
            }
            LOG.info("this operator is active");
        } catch (Exception e) {
            LOG.error("taking over failed", e);
            abdicate("it could not take over");
        }
    }

    private void label(String pod, String role) {
        try {
            Labels.add(client.pods().inNamespace(namespace).withName(pod), Map.of(ROLE, role));
        } catch (KubernetesClientException e) {
            if (e.getCode() != 404) {
                throw new IllegalStateException("pod %s could not be labelled: %s".formatted(pod, Clients.cause(e)), e);
            }
        }
    }
}
