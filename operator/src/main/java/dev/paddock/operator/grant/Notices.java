package dev.paddock.operator.grant;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.ledger.EventType;
import dev.paddock.crds.CapabilityGrant;
import dev.paddock.crds.OrgSpec;
import dev.paddock.operator.egress.Caller;
import dev.paddock.operator.egress.Webhooks;
import dev.paddock.operator.kube.Events;
import dev.paddock.operator.kube.Secrets;
import dev.paddock.operator.kube.Threads;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.OrgView;
import dev.paddock.operator.trust.Tenancy;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/** Tells an Org's webhook of each grant that waits: at least once, and again after a restart under the same id. */
@Singleton
final class Notices {
    /** The UID of the pending grant under each name, for which a notice is sent or on its way. */
    private final ConcurrentMap<ResourceID, String> pending = new ConcurrentHashMap<>();

    private final Catalog catalog;
    private final Webhooks webhooks;
    private final Secrets secrets;
    private final Events events;

    Notices(Catalog catalog, Webhooks webhooks, Secrets secrets, Events events) {
        this.catalog = catalog;
        this.webhooks = webhooks;
        this.secrets = secrets;
        this.events = events;
    }

    void send(CapabilityGrant grant) {
        ObjectMeta meta = grant.getMetadata();
        ResourceID id = ResourceID.fromResource(grant);
        if (meta.getUid().equals(pending.put(id, meta.getUid()))) {
            return;
        }
        ObjectNode notice = Json.object()
                .put("type", EventType.APPROVAL_REQUESTED.toString())
                .put(
                        "org",
                        catalog.tenancy(meta.getNamespace()).map(Tenancy::org).orElse(""))
                .put("namespace", meta.getNamespace())
                .put("grant", meta.getName())
                .put("expiresAt", grant.getSpec().expiresAt())
                .setAll(Json.MAPPER.<ObjectNode>valueToTree(grant.getSpec().request()));
        // The arguments stay behind the cluster's access control.
        notice.remove("args");
        Threads.start(
                "notice",
                () -> webhooks.deliver(
                        meta.getUid(),
                        Json.bytes(notice),
                        () -> meta.getUid().equals(pending.get(id))
                                ? target(catalog.orgOf(meta.getNamespace()))
                                : Optional.empty(),
                        cause -> events.warning(grant, "WebhookFailed", cause)));
    }

    void stop(CapabilityGrant grant) {
        pending.remove(ResourceID.fromResource(grant));
    }

    private Optional<Webhooks.Target> target(OrgView org) {
        return Optional.ofNullable(org.spec().approvals())
                .map(OrgSpec.Approvals::webhook)
                .map(webhook -> new Webhooks.Target(
                        new Caller(org.namespace(), org.policy()),
                        webhook.url(),
                        webhook.caBundle(),
                        secrets.read(
                                org.namespace(),
                                webhook.secretKeyRef().name(),
                                webhook.secretKeyRef().key())));
    }
}
