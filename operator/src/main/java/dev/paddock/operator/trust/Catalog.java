package dev.paddock.operator.trust;

import static dev.paddock.core.Reason.ORG_NOT_READY;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.manifest.Revoked;
import dev.paddock.crds.Org;
import dev.paddock.crds.Resource;
import dev.paddock.crds.RunnerManifest;
import dev.paddock.operator.kube.Watches;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The latest Orgs and manifests, fed by watches, by their reconcilers and by live reads. */
@Singleton
public final class Catalog {
    public static final Refusal RESTORED = Reason.ORG_SUSPENDED.because(
            "the release was restored from a backup and is suspended; check it, then run \"paddock restore --resume\"");

    /** Hears of changes. {@code manifest} is null when all in the namespace may be affected. */
    public interface Listener {
        void changed(String namespace, @Nullable String manifest);
    }

    private final ConcurrentMap<String, Parsed<Org, OrgView>> orgs = new ConcurrentHashMap<>();
    private final ConcurrentMap<String, Tenancy> namespaces = new ConcurrentHashMap<>();
    private final ConcurrentMap<String, ConcurrentMap<String, Parsed<RunnerManifest, Manifest>>> manifests =
            new ConcurrentHashMap<>();
    private final List<Listener> listeners = new CopyOnWriteArrayList<>();
    private final KubernetesClient client;
    private final Watches watches;

    /** A reconciler or a live read may bring a resource after the watch has reported it gone. */
    private final Cache<String, Boolean> deleted =
            Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(10)).build();

    private volatile Revoked revokedEverywhere = Revoked.NOTHING;
    private volatile boolean suspendedEverywhere;

    Catalog(KubernetesClient client, Watches watches) {
        this.client = client;
        this.watches = watches;
    }

    public void onChange(Listener listener) {
        listeners.add(listener);
    }

    /** Returns once all Orgs and manifests are read, so that runs in flight can be judged before any reconciler has run. */
    public void watch() {
        for (Org org : client.resources(Org.class).list().getItems()) {
            accept(org);
            if (org.getStatus() != null && org.getStatus().namespace() != null) {
                ObjectMeta meta = org.getMetadata();
                settle(
                        org.getStatus().namespace(),
                        new Tenancy(meta.getName(), meta.getUid(), Tenancy.UNCHECKED, false));
            }
        }
        // Watches of its own, so that a revocation never waits behind a reconciler.
        watches.start(client.resources(Org.class).runnableInformer(0), this::accept, this::forget);
        watches.start(
                client.resources(RunnerManifest.class).inAnyNamespace().runnableInformer(0),
                this::accept,
                this::forget);
    }

    public void accept(Org org) {
        if (update(orgs, org, OrgView::of)) {
            changed(org.getMetadata().getName());
        }
    }

    public void accept(RunnerManifest manifest) {
        ObjectMeta meta = manifest.getMetadata();
        if (update(
                manifestsIn(meta.getNamespace()),
                manifest,
                resource -> Manifest.read(resource.getSpec().manifest()))) {
            tell(meta.getNamespace(), meta.getName());
        }
    }

    private void forget(Org org) {
        remove(orgs, org);
        changed(org.getMetadata().getName());
    }

    private void forget(RunnerManifest manifest) {
        ObjectMeta meta = manifest.getMetadata();
        remove(manifestsIn(meta.getNamespace()), manifest);
        tell(meta.getNamespace(), meta.getName());
    }

    /** Records that an Org holds a namespace, and in what state. */
    public void settle(String namespace, Tenancy tenancy) {
        if (!tenancy.equals(namespaces.put(namespace, tenancy))) {
            tell(namespace, null);
        }
    }

    /** Records that an Org doesn't hold a namespace. */
    public void unsettle(String namespace, String org) {
        Tenancy held = namespaces.get(namespace);
        if (held != null && held.org().equals(org) && namespaces.remove(namespace, held)) {
            tell(namespace, null);
        }
    }

    public void revokeEverywhere(Revoked revoked) {
        revokedEverywhere = revoked;
        namespaces.keySet().forEach(namespace -> tell(namespace, null));
    }

    /** A release that was restored from a backup starts no run until someone resumes it. */
    public void suspendEverywhere(boolean suspended) {
        suspendedEverywhere = suspended;
        namespaces.keySet().forEach(namespace -> tell(namespace, null));
    }

    public boolean suspendedEverywhere() {
        return suspendedEverywhere;
    }

    public List<OrgView> readableOrgs() {
        return orgs.values().stream()
                .flatMap(parsed -> Stream.ofNullable(parsed.value()))
                .toList();
    }

    /** Reads a manifest and its Org from the API server, past any cache. */
    public void refresh(String namespace, String manifest) {
        Tenancy tenancy = namespaces.get(namespace);
        if (tenancy != null) {
            Optional<Org> known = Optional.ofNullable(orgs.get(tenancy.org())).map(Parsed::resource);
            Optional.ofNullable(
                            client.resources(Org.class).withName(tenancy.org()).get())
                    .ifPresentOrElse(this::accept, () -> known.ifPresent(this::forget));
        }
        Optional<RunnerManifest> known = manifest(namespace, manifest).map(Parsed::resource);
        Optional.ofNullable(client.resources(RunnerManifest.class)
                        .inNamespace(namespace)
                        .withName(manifest)
                        .get())
                .ifPresentOrElse(this::accept, () -> known.ifPresent(this::forget));
    }

    /** The Org of this name, if there is one. One that can't be read is {@code org_not_ready}. */
    public Optional<OrgView> org(String name) {
        return Optional.ofNullable(orgs.get(name)).map(parsed -> parsed.orRefuse(ORG_NOT_READY));
    }

    /** The Org that holds a namespace, ready or not. Without one this is {@code org_not_ready}. */
    public OrgView orgOf(String namespace) {
        return tenancy(namespace)
                .flatMap(tenancy -> org(tenancy.org()).filter(org -> org.uid().equals(tenancy.orgUid())))
                .orElseThrow(() -> ORG_NOT_READY
                        .because(
                                "no Org holds the namespace %s; create one, or see why it isn't ready with \"kubectl describe org\""
                                        .formatted(namespace))
                        .exception());
    }

    public Optional<Tenancy> tenancy(String namespace) {
        return Optional.ofNullable(namespaces.get(namespace));
    }

    public Set<String> orgNames() {
        return Set.copyOf(orgs.keySet());
    }

    /** The Orgs whose spec names a namespace, whether or not they hold it. */
    public List<String> orgsNaming(String namespace) {
        return orgs.values().stream()
                .map(Parsed::value)
                .filter(org -> org != null && org.namespace().equals(namespace))
                .map(org -> requireNonNull(org).name())
                .toList();
    }

    public Set<String> manifestNames(String namespace) {
        return Set.copyOf(manifestsIn(namespace).keySet());
    }

    Optional<Parsed<RunnerManifest, Manifest>> manifest(String namespace, String name) {
        return Optional.ofNullable(manifests.get(namespace)).map(byName -> byName.get(name));
    }

    Revoked revokedEverywhere() {
        return revokedEverywhere;
    }

    private ConcurrentMap<String, Parsed<RunnerManifest, Manifest>> manifestsIn(String namespace) {
        return manifests.computeIfAbsent(namespace, _ -> new ConcurrentHashMap<>());
    }

    private <R extends Resource<?, ?>, V> boolean update(
            ConcurrentMap<String, Parsed<R, V>> known, R resource, Function<R, V> reader) {
        String name = resource.getMetadata().getName();
        Parsed<R, V> before = known.get(name);
        if (before != null && before.covers(resource)) {
            return false;
        }
        Parsed<R, V> fresh = Parsed.of(resource, reader);
        known.compute(
                name,
                (_, old) -> deleted.getIfPresent(resource.getMetadata().getUid()) != null
                                || (old != null && old.covers(resource))
                        ? old
                        : fresh);
        return true;
    }

    private <R extends Resource<?, ?>, V> void remove(ConcurrentMap<String, Parsed<R, V>> known, R resource) {
        ObjectMeta gone = resource.getMetadata();
        deleted.put(gone.getUid(), true);
        known.computeIfPresent(
                gone.getName(),
                (_, held) -> held.resource().getMetadata().getUid().equals(gone.getUid()) ? null : held);
    }

    private void changed(String org) {
        namespaces.forEach((namespace, tenancy) -> {
            if (tenancy.org().equals(org)) {
                tell(namespace, null);
            }
        });
    }

    private void tell(String namespace, @Nullable String manifest) {
        listeners.forEach(listener -> listener.changed(namespace, manifest));
    }
}
