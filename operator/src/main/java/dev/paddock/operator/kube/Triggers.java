package dev.paddock.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.inbound.SimpleInboundEventSource;

/** Lets the rest of the operator ask for a resource to be reconciled. */
public final class Triggers<P extends HasMetadata> extends SimpleInboundEventSource<P> {
    /** Before the controller starts this does nothing, since it then reconciles everything. */
    public void reconcile(ResourceID id) {
        if (isRunning()) {
            propagateEvent(id);
        }
    }
}
