package dev.paddock.operator.pool;

import dev.paddock.core.Refusal;
import dev.paddock.operator.gateway.Gateway;
import dev.paddock.operator.keys.GatewayKeys;
import dev.paddock.operator.kube.Signal;
import dev.paddock.operator.kube.Threads;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.Gatekeeper;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The pool of each manifest. */
@Singleton
public final class Pools {
    /** What a pool holds, and why it can't be filled if it can't. */
    public record Figures(int ready, int starting, Optional<Refusal> obstacle) {}

    record Parts(Gatekeeper gatekeeper, GatewayKeys keys, Gateway gateway, Pods pods, Clock clock) {}

    private final ConcurrentMap<ResourceID, Pool> pools = new ConcurrentHashMap<>();
    private final List<Consumer<ResourceID>> listeners = new CopyOnWriteArrayList<>();
    private final Parts parts;

    Pools(Catalog catalog, Gatekeeper gatekeeper, GatewayKeys keys, Gateway gateway, Pods pods, Clock clock) {
        parts = new Parts(gatekeeper, keys, gateway, pods, clock);
        catalog.onChange((namespace, manifest) -> pools.forEach((id, pool) -> {
            if (id.getNamespace().orElseThrow().equals(namespace)
                    && (manifest == null || manifest.equals(id.getName()))) {
                Threads.start("pool", pool::adjust);
            }
        }));
    }

    /** The listener hears of a manifest whose figures may have changed. */
    public void onChange(Consumer<ResourceID> listener) {
        listeners.add(listener);
    }

    /** Joins the line for a pod. The signal is raised whenever the ticket has news. */
    public Ticket request(String namespace, String manifest, Signal signal) {
        return pool(namespace, manifest).join(signal);
    }

    /** Brings a pool in line with its manifest and the gate as they are now. */
    public Figures adjust(String namespace, String manifest) {
        Pool pool = pool(namespace, manifest);
        pool.adjust();
        return pool.figures();
    }

    public void adjustAll() {
        pools.values().forEach(Pool::adjust);
    }

    private Pool pool(String namespace, String manifest) {
        return pools.computeIfAbsent(
                new ResourceID(manifest, namespace),
                id -> new Pool(namespace, manifest, parts, () -> listeners.forEach(listener -> listener.accept(id))));
    }
}
