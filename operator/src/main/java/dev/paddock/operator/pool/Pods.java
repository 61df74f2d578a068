package dev.paddock.operator.pool;

import dev.paddock.core.Refusal;
import dev.paddock.crds.Api;
import dev.paddock.crds.RunnerManifest;
import dev.paddock.operator.gateway.Candidate;
import dev.paddock.operator.gateway.Runner;
import dev.paddock.operator.kube.Clients;
import dev.paddock.operator.kube.Labels;
import dev.paddock.operator.kube.Release;
import dev.paddock.operator.kube.Settings;
import dev.paddock.operator.kube.Threads;
import dev.paddock.operator.kube.Watches;
import dev.paddock.operator.ledger.Claim;
import dev.paddock.operator.ledger.Database;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/** Makes, follows and deletes runner pods. One that nobody follows is left over, and is deleted. */
@Singleton
public final class Pods {
    private static final Logger LOG = Logger.getLogger(Pods.class);

    /** Clear of the ids that hosts give their users, and that user namespaces are mapped to. */
    private static final long FIRST_USER = 1_100_000_000;

    private static final long LAST_USER = 1_800_000_000;

    /** Keeps a deletion out of the way of the result that someone is waiting for. */
    private static final Duration DELETION_DELAY = Duration.ofMillis(50);

    private static final Duration RETRY = Duration.ofSeconds(2);

    /** {@code obstacle} hears why the pod has not started, and {@code ended} why it is of no more use. */
    record Follower(Consumer<Refusal> obstacle, Consumer<Refusal> ended) {}

    private final ConcurrentMap<String, Follower> followers = new ConcurrentHashMap<>();
    private final Set<String> deleting = ConcurrentHashMap.newKeySet();
    private final KubernetesClient client;
    private final Watches watches;
    private final Database database;
    private final String gateway;

    Pods(KubernetesClient client, Settings settings, Watches watches, Database database) {
        this.client = client;
        this.watches = watches;
        this.database = database;
        gateway = client.services()
                .inNamespace(settings.namespace())
                .withName(Release.GATEWAY_SERVICE)
                .require()
                .getSpec()
                .getClusterIP();
    }

    /** Call this once the pods of unfinished runs are followed. */
    public void watch() {
        var informer = client.pods()
                .inAnyNamespace()
                .withLabel(Release.NAME_LABEL, Release.RUNNER)
                .runnableInformer(0);
        informer.itemStore(new BasicItemStore<>(Cache::metaNamespaceKeyFunc) {
            @Override
            public Pod put(String key, Pod pod) {
                // Changes are handed over whole, so the store need only know which pods there are.
                ObjectMeta meta = pod.getMetadata();
                var outline = new Pod();
                outline.setMetadata(new ObjectMetaBuilder()
                        .withNamespace(meta.getNamespace())
                        .withName(meta.getName())
                        .withUid(meta.getUid())
                        .withResourceVersion(meta.getResourceVersion())
                        .build());
                return super.put(key, outline);
            }

            // Or the first list would be handed over from the store.
            @Override
            public boolean isFullState() {
                return false;
            }
        });
        watches.start(informer, this::changed, pod -> {
            Follower follower = followers.get(key(pod));
            if (follower != null) {
                follower.ended()
                        .accept(PodState.ending(pod)
                                .orElseGet(
                                        () -> PodState.deleted(pod.getMetadata().getName())));
            }
        });
    }

    /** Follows the pod of a run that an earlier operator started. */
    public void adopt(String namespace, Claim claim, Runner runner) {
        follow(namespace, claim.podName(), new Follower(_ -> {}, runner::lose));
        runner.onLoss(_ -> delete(namespace, claim.podName()));
        Threads.start("adopt", () -> {
            if (client.pods().inNamespace(namespace).withName(claim.podName()).get() == null) {
                runner.lose(PodState.deleted(claim.podName()));
            }
        });
    }

    /** Shows which run a pod serves. The ledger decides that, so a failure here changes nothing. */
    public void label(String namespace, String name, String run) {
        try {
            Labels.add(client.pods().inNamespace(namespace).withName(name), Api.RUN_LABEL, run);
        } catch (KubernetesClientException e) {
            LOG.debugf("pod %s was not labelled: %s", name, Clients.cause(e));
        }
    }

    void follow(String namespace, String name, Follower follower) {
        followers.put(namespace + "/" + name, follower);
    }

    /** Returns the new pod's UID. */
    String create(Candidate candidate) {
        long user = ThreadLocalRandom.current().nextLong(FIRST_USER, LAST_USER);
        return client.resource(RunnerPod.of(candidate.pod(), candidate.admitted(), candidate.keys(), gateway, user))
                .create()
                .getMetadata()
                .getUid();
    }

    void forget(String namespace, String name) {
        followers.remove(namespace + "/" + name);
    }

    void delete(String namespace, String name) {
        String key = namespace + "/" + name;
        if (!deleting.add(key)) {
            return;
        }
        followers.remove(key);
        Threads.after(DELETION_DELAY, "delete", () -> {
            try {
                client.pods()
                        .inNamespace(namespace)
                        .withName(name)
                        .withGracePeriod(0)
                        .delete();
                Threads.after(RETRY, "deleted", () -> deleting.remove(key));
            } catch (KubernetesClientException e) {
                LOG.warnf("pod %s could not be deleted: %s", key, Clients.cause(e));
                Thread.sleep(RETRY);
                deleting.remove(key);
                // Without the right, which goes with the namespace, there is nothing left to delete.
                if (e.getCode() != 403) {
                    delete(namespace, name);
                }
            }
        });
    }

    private void changed(Pod pod) {
        ObjectMeta meta = pod.getMetadata();
        Follower follower = followers.get(key(pod));
        if (follower != null) {
            PodState.ending(pod)
                    .ifPresentOrElse(
                            follower.ended(), () -> PodState.obstacle(pod).ifPresent(follower.obstacle()));
        } else if (meta.getDeletionTimestamp() == null
                && !deleting.contains(key(pod))
                && meta.getOwnerReferences().stream()
                        .anyMatch(owner -> owner.getKind().equals(HasMetadata.getKind(RunnerManifest.class)))) {
            Threads.start("left over", () -> {
                // To an operator that has been replaced, its successor's pods would look left over.
                database.confirmActive();
                delete(meta.getNamespace(), meta.getName());
            });
        }
    }

    private static String key(Pod pod) {
        return pod.getMetadata().getNamespace() + "/" + pod.getMetadata().getName();
    }
}
