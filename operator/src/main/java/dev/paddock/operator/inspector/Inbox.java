package dev.paddock.operator.inspector;

import static java.util.Objects.requireNonNull;

import dev.paddock.core.Json;
import dev.paddock.core.ledger.EventType;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.crds.CapabilityGrant;
import dev.paddock.operator.api.Visit;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.Searches;
import dev.paddock.operator.ledger.Searches.Waiting;
import dev.paddock.operator.operation.Runs;
import dev.paddock.operator.trust.Catalog;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds what waits for a viewer. The ledger says which operations wait, and their grants say what is asked. */
@Singleton
final class Inbox {
    private static final int SIZE = 10;
    private static final int MAX_ENTRIES_BEFORE_WAIT = 10;

    /** {@code later} is the {@code skip} of the next page. */
    record Page(
            List<Approval> approvals,
            long total,
            @Nullable Long later,
            @Nullable Outcome outcome) {}

    /** What became of the grant that was just decided. */
    record Outcome(String org, CapabilityGrant.Request request, String phase, String message) {}

    private final KubernetesClient client;
    private final Searches searches;
    private final Ledger ledger;
    private final Runs runs;
    private final Catalog catalog;

    Inbox(KubernetesClient client, Searches searches, Ledger ledger, Runs runs, Catalog catalog) {
        this.client = client;
        this.searches = searches;
        this.ledger = ledger;
        this.runs = runs;
        this.catalog = catalog;
    }

    /** Those that have waited longest come first. */
    Page page(Viewer viewer, Params here, Optional<Outcome> outcome) {
        long skip = here.number("skip").orElse(0L);
        List<Waiting> waiting = viewer.orgsWaiting().stream()
                .filter(org -> here.text("org").isEmpty() || here.text("org").equals(org))
                .flatMap(org -> searches.waiting(org).stream())
                .filter(each -> here.text("run").isEmpty() || here.text("run").equals(each.runId()))
                .sorted(Comparator.comparing(Waiting::since).thenComparing(Waiting::runId))
                .toList();
        return new Page(
                waiting.stream()
                        .skip(skip)
                        .limit(SIZE)
                        .flatMap(each -> approval(viewer, each).stream())
                        .toList(),
                waiting.size(),
                waiting.size() > skip + SIZE ? skip + SIZE : null,
                outcome.orElse(null));
    }

    Optional<Outcome> outcome(Visit visit, String name) {
        return grant(visit.namespace(), name).map(grant -> {
            CapabilityGrant.Status status = grant.getStatus();
            return new Outcome(
                    visit.org(),
                    requireNonNull(grant.getSpec().request()),
                    status == null ? "Pending" : status.phase(),
                    status == null ? "" : status.conditions().getFirst().message());
        });
    }

    private Optional<Approval> approval(Viewer viewer, Waiting waiting) {
        return runs.find(waiting.namespace(), waiting.run(), waiting.runId())
                .flatMap(run -> grant(waiting.namespace(), run.grantName(waiting.operationId())))
                .filter(grant -> grant.getMetadata().getUid().equals(waiting.grantUid())
                        && grant.getSpec().decision() == null)
                .map(grant -> {
                    String name = grant.getMetadata().getName();
                    CapabilityGrant.Request request =
                            requireNonNull(grant.getSpec().request());
                    boolean approver = viewer.may("approve", Viewer.GRANTS, waiting.org(), name)
                            && viewer.may("patch", Viewer.GRANTS, waiting.org(), name);
                    return new Approval(
                            waiting,
                            name,
                            request,
                            Manifest.instant(grant.getSpec().expiresAt()),
                            viewer.may("get", Viewer.RUNS, waiting.org(), "") ? files(waiting) : List.of(),
                            approver,
                            approver
                                    ? ownRequest(viewer, waiting, request)
                                    : "You may not decide this. It takes the role paddock-approver in %s."
                                            .formatted(waiting.namespace()));
                });
    }

    private String ownRequest(Viewer viewer, Waiting waiting, CapabilityGrant.Request request) {
        boolean development =
                catalog.org(waiting.org()).map(org -> org.trust().development()).orElse(false);
        return viewer.name().equals(request.requestedBy()) && !development
                ? "You requested this run, so someone else must approve it."
                : "";
    }

    private List<File> files(Waiting waiting) {
        return ledger.entries(waiting.runId(), waiting.sequence(), MAX_ENTRIES_BEFORE_WAIT).stream()
                .map(Json::read)
                .takeWhile(entry -> Entry.is(entry, EventType.ARTIFACT_CREATED))
                .map(File::of)
                .toList();
    }

    private Optional<CapabilityGrant> grant(String namespace, String name) {
        return Optional.ofNullable(client.resources(CapabilityGrant.class)
                        .inNamespace(namespace)
                        .withName(name)
                        .get())
                .filter(grant -> grant.unreadable().isEmpty() && grant.getSpec().request() != null);
    }
}
