package dev.paddock.operator.operation;

import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.RefusedException;
import dev.paddock.core.policy.Condition;
import dev.paddock.core.policy.Facts;
import dev.paddock.crds.CapabilityGrant;
import dev.paddock.operator.kube.AdmissionProof;
import dev.paddock.operator.kube.Signal;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the grants' reconciler has seen, for the operations that wait on it. */
@Singleton
public final class Grants {
    /** A standing grant that was seen while admission was in force. */
    public record Standing(CapabilityGrant grant, Condition when, Instant expiresAt) {
        public long maxUses() {
            return requireNonNullElse(grant.getSpec().maxUses(), Long.MAX_VALUE);
        }

        boolean covers(Facts facts) {
            try {
                return facts.now().isBefore(expiresAt)
                        && !facts.requestedBy().equals(grant.getSpec().decidedBy())
                        && when.matches(facts);
            } catch (RefusedException _) {
                return false;
            }
        }
    }

    /** An operation's view of the one grant that it waits for. */
    static final class Watch {
        private final Signal signal;
        private final AtomicReference<@Nullable CapabilityGrant> seen = new AtomicReference<>();
        private final AtomicBoolean inDoubt = new AtomicBoolean();

        private Watch(Signal signal) {
            this.signal = signal;
        }

        /** The grant as the reconciler has seen it since the last call, if it has. */
        Optional<CapabilityGrant> news() {
            return Optional.ofNullable(seen.getAndSet(null));
        }

        /** Whether, since the last call, the grant may have gone or admission may have changed. */
        boolean takeDoubt() {
            return inDoubt.getAndSet(false);
        }

        void doubt() {
            inDoubt.set(true);
            signal.raise();
        }
    }

    private final ConcurrentMap<ResourceID, Watch> watches = new ConcurrentHashMap<>();
    private final ConcurrentMap<String, ConcurrentMap<String, Standing>> standing = new ConcurrentHashMap<>();
    private final List<Consumer<ResourceID>> listeners = new CopyOnWriteArrayList<>();

    Grants(AdmissionProof proof) {
        proof.onChange(() -> watches.values().forEach(Watch::doubt));
    }

    /** The listener hears of a grant that was used, or is no longer waited for. */
    public void onChange(Consumer<ResourceID> listener) {
        listeners.add(listener);
    }

    public void seen(CapabilityGrant grant) {
        Watch watch = watches.get(ResourceID.fromResource(grant));
        if (watch != null) {
            watch.seen.set(grant);
            watch.signal.raise();
        }
    }

    public void gone(CapabilityGrant grant) {
        withdraw(grant);
        Watch watch = watches.get(ResourceID.fromResource(grant));
        if (watch != null) {
            watch.doubt();
        }
    }

    public void honour(Standing approval) {
        ObjectMeta meta = approval.grant().getMetadata();
        standingIn(meta.getNamespace()).put(meta.getName(), approval);
    }

    public void withdraw(CapabilityGrant grant) {
        standingIn(grant.getMetadata().getNamespace())
                .remove(grant.getMetadata().getName());
    }

    ConcurrentMap<String, Standing> standingIn(String namespace) {
        return standing.computeIfAbsent(namespace, _ -> new ConcurrentSkipListMap<>());
    }

    Watch watch(ResourceID id, Signal signal) {
        var watch = new Watch(signal);
        watches.put(id, watch);
        return watch;
    }

    public boolean isAwaited(ResourceID id) {
        return watches.containsKey(id);
    }

    void unwatch(ResourceID id) {
        watches.remove(id);
    }

    void changed(ResourceID id) {
        listeners.forEach(listener -> listener.accept(id));
    }
}
