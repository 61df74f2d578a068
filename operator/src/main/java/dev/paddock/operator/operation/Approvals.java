package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.APPROVAL_DENIED;
import static dev.paddock.core.Reason.APPROVAL_EXPIRED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.RefusedException;
import dev.paddock.core.Text;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.policy.Decision;
import dev.paddock.crds.CapabilityGrant;
import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Batch;
import dev.paddock.operator.kube.AdmissionProof;
import dev.paddock.operator.kube.Clients;
import dev.paddock.operator.kube.Threads;
import dev.paddock.operator.ledger.Artifact;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.trust.Catalog;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gets an operation its approval, from a standing grant or from a person. Every doubt is a denial. */
@Singleton
final class Approvals {
    private final KubernetesClient client;
    private final Grants grants;
    private final AdmissionProof proof;
    private final Catalog catalog;
    private final Ledger ledger;
    private final ArtifactStore store;
    private final Deadlines deadlines;
    private final Clock clock;

    Approvals(
            KubernetesClient client,
            Grants grants,
            AdmissionProof proof,
            Catalog catalog,
            Ledger ledger,
            ArtifactStore store,
            Deadlines deadlines,
            Clock clock) {
        this.client = client;
        this.grants = grants;
        this.proof = proof;
        this.catalog = catalog;
        this.ledger = ledger;
        this.store = store;
        this.deadlines = deadlines;
        this.clock = clock;
    }

    /** Returns once there is an approval, or refuses. {@code asked} gets the grant's name if a person must decide. */
    Approval obtain(Call call, Decision decision, Journal journal, CompletableFuture<String> asked) {
        try {
            if (journal.grantUid().isEmpty()) {
                demandProof(call);
                Optional<Approval> standing = standing(call);
                if (standing.isPresent()) {
                    return standing.get();
                }
            }
            return ask(call, decision, journal, asked);
        } catch (KubernetesClientException e) {
            throw denial("its grant could not be made or read: " + Clients.cause(e));
        }
    }

    void spent(Call call, @Nullable Approval approval) {
        if (approval != null) {
            grants.changed(new ResourceID(approval.grant(), call.org().namespace()));
        }
    }

    private Optional<Approval> standing(Call call) {
        Instant now = clock.instant();
        return grants.standingIn(call.org().namespace()).values().stream()
                .filter(each -> each.covers(call.facts(now)))
                .flatMap(each -> {
                    ObjectMeta meta = each.grant().getMetadata();
                    // Deleting it withdraws it at once, however far the watch lags.
                    boolean usable = ledger.grantUses(meta.getUid()) < each.maxUses()
                            && fetch(call, meta.getName(), meta.getUid()).isPresent();
                    return usable
                            ? Stream.of(new Approval(
                                    meta.getName(),
                                    meta.getUid(),
                                    each.maxUses(),
                                    requireNonNull(each.grant().getSpec().decidedBy()),
                                    Instant.parse(meta.getCreationTimestamp()),
                                    true))
                            : Stream.empty();
                })
                .findFirst();
    }

    private Approval ask(Call call, Decision decision, Journal journal, CompletableFuture<String> asked) {
        Run run = call.run();
        var id = new ResourceID(GrantRequests.name(call), call.org().namespace());
        Grants.Watch watch = grants.watch(id, run.signal);
        try {
            Optional<CapabilityGrant> grant = journal.grantUid().isPresent()
                    ? fetch(call, id.getName(), journal.grantUid().get())
                    : Optional.of(create(call, decision, journal));
            deadlines.pause(run);
            asked.complete(id.getName());
            run.awaitApproval(true);
            return await(call, journal, watch, grant);
        } finally {
            grants.unwatch(id);
            deadlines.resume(run);
            run.awaitApproval(false);
            // By then the ledger says what became of it.
            Threads.after(Duration.ofMillis(200), "grant", () -> grants.changed(id));
        }
    }

    private CapabilityGrant create(Call call, Decision decision, Journal journal) {
        var spilled = new ArrayList<Artifact>();
        try (Batch batch = store.batch(call.org().name(), call.org().storageBytes())) {
            CapabilityGrant wanted = GrantRequests.of(
                    call, decision, clock.instant().plus(call.org().approvalTimeout()), batch, spilled);
            batch.publish();
            // One that has the name already was made before a crash and never recorded, or by someone else.
            CapabilityGrant made = client.resource(wanted).createOr(_ -> {
                client.resource(wanted).delete();
                return client.resource(wanted).create();
            });
            journal.awaitApproval(
                    made.getMetadata().getName(), made.getMetadata().getUid(), decision, spilled);
            return made;
        }
    }

    private Approval await(Call call, Journal journal, Grants.Watch watch, Optional<CapabilityGrant> first) {
        String name = GrantRequests.name(call);
        String uid = journal.grantUid().orElseThrow();
        for (Optional<CapabilityGrant> latest = first; ; ) {
            long seen = call.run().signal.seen();
            call.run().throwIfEnding();
            Optional<CapabilityGrant> news = watch.news();
            if (watch.takeDoubt()
                    || news.filter(grant -> !grant.getMetadata().getUid().equals(uid))
                            .isPresent()) {
                demandProof(call);
                latest = fetch(call, name, uid);
            } else if (news.isPresent()) {
                latest = news;
            }
            CapabilityGrant grant = latest.orElseThrow(() -> denial("its grant " + name + " was deleted"));
            if (!GrantRequests.isFor(call, grant)) {
                throw denial("its grant " + name + " was changed");
            }
            Duration left = Duration.between(
                    clock.instant(), Manifest.instant(grant.getSpec().expiresAt()));
            if (!left.isPositive()) {
                throw APPROVAL_EXPIRED
                        .because("grant %s was not approved by %s"
                                .formatted(name, grant.getSpec().expiresAt()))
                        .exception();
            }
            if (grant.getSpec().decision() != null) {
                return honour(call, journal, grant);
            }
            call.run().signal.await(seen, left);
        }
    }

    private Approval honour(Call call, Journal journal, CapabilityGrant grant) {
        ObjectMeta meta = grant.getMetadata();
        String approver = requireNonNullElse(grant.getSpec().decidedBy(), "");
        Instant now = clock.instant();
        demandProof(call);
        if (!"Approved".equals(grant.getSpec().decision())) {
            journal.deniedBy(meta.getName(), approver, now);
            throw APPROVAL_DENIED
                    .because("%s denied grant %s".formatted(Text.printable(approver), meta.getName()))
                    .exception();
        }
        if (approver.equals(call.run().request.requestedBy())
                && !catalog.orgOf(meta.getNamespace()).trust().development()) {
            throw denial("%s asked for the run, and so may not approve it".formatted(Text.printable(approver)));
        }
        if (ledger.grantUses(meta.getUid()) > 0) {
            throw denial("its grant " + meta.getName() + " is already spent");
        }
        return new Approval(meta.getName(), meta.getUid(), 1, approver, now, false);
    }

    private Optional<CapabilityGrant> fetch(Call call, String name, String uid) {
        return Optional.ofNullable(client.resources(CapabilityGrant.class)
                        .inNamespace(call.org().namespace())
                        .withName(name)
                        .get())
                .filter(grant -> grant.getMetadata().getUid().equals(uid)
                        && grant.getMetadata().getDeletionTimestamp() == null);
    }

    private void demandProof(Call call) {
        proof.approvalGap(call.org().namespace()).ifPresent(gap -> {
            throw denial(gap);
        });
    }

    private static RefusedException denial(String why) {
        return APPROVAL_DENIED
                .because("the operation needs approval, but " + why)
                .exception();
    }
}
