package dev.paddock.operator.inspector;

import static dev.paddock.core.Reason.NOT_FOUND;

import dev.paddock.core.Names;
import dev.paddock.core.Text;
import dev.paddock.core.receipt.PublicKeys;
import dev.paddock.crds.RunnerManifest;
import dev.paddock.crds.SandboxRun;
import dev.paddock.operator.api.Access;
import dev.paddock.operator.api.Visit;
import dev.paddock.operator.keys.ReceiptKeys;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.Receipts;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.ledger.Searches;
import dev.paddock.operator.operation.Run;
import dev.paddock.operator.operation.Runs;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.Gatekeeper;
import dev.paddock.operator.trust.OrgView;
import dev.paddock.operator.trust.Tenancy;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** Gathers each page, after demanding the right that the HTTP API would for the same facts. */
@Singleton
final class Site {
    /** Hashing a long run keeps a core busy, and operations need the others. */
    private final Semaphore verifying = new Semaphore(1, true);

    private final Access access;
    private final KubernetesClient client;
    private final Ledger ledger;
    private final Searches searches;
    private final Receipts receipts;
    private final ReceiptKeys keys;
    private final Runs runs;
    private final Catalog catalog;
    private final Gatekeeper gatekeeper;
    private final Inbox inbox;
    private final Downloads downloads;
    private final Clock clock;

    Site(
            Access access,
            KubernetesClient client,
            Ledger ledger,
            Searches searches,
            Receipts receipts,
            ReceiptKeys keys,
            Runs runs,
            Catalog catalog,
            Gatekeeper gatekeeper,
            Inbox inbox,
            Downloads downloads,
            Clock clock) {
        this.access = access;
        this.client = client;
        this.ledger = ledger;
        this.searches = searches;
        this.receipts = receipts;
        this.keys = keys;
        this.runs = runs;
        this.catalog = catalog;
        this.gatekeeper = gatekeeper;
        this.inbox = inbox;
        this.downloads = downloads;
        this.clock = clock;
    }

    /** What the template of the address's name shows. */
    Object page(RoutingContext http, Viewer viewer, Params here) throws IOException {
        return switch (here.page()) {
            case "runs" -> runs(http, viewer, here);
            case "run" -> run(enter(http, here), here);
            case "operation" -> operation(enter(http, here), here);
            case "chain" -> verify(enter(http, here));
            case "artifact" -> downloads.preview(http, here);
            case "approvals" -> approvals(http, viewer, here);
            case "orgs" ->
                viewer.orgs().stream().map(org -> summary(org, viewer)).toList();
            case "org" -> org(access.enter(http, here.text("org"), "list", Viewer.RUNS, ""), viewer, here);
            default -> throw NOT_FOUND.because("the Inspector has no such page").exception();
        };
    }

    String receipt(RoutingContext http, Params here) {
        RunRecord.Request run = enter(http, here).request();
        return receipts.of(run.org(), run.id())
                .orElseThrow(() -> NOT_FOUND
                        .because("run %s has no receipt until it has finished".formatted(run.name()))
                        .exception());
    }

    private RunRecord enter(RoutingContext http, Params here) {
        String wanted = here.text("run");
        Visit visit = access.enter(http, here.text("org"), "get", Viewer.RUNS, wanted);
        return ledger.run(visit.org(), wanted)
                .orElseThrow(() -> NOT_FOUND
                        .because("Org %s has no run %s; it may be older than the Org's retention"
                                .formatted(visit.org(), Text.quoted(wanted)))
                        .exception());
    }

    private RunsPage runs(RoutingContext http, Viewer viewer, Params here) {
        if (!here.text("org").isEmpty()) {
            access.enter(http, here.text("org"), "list", Viewer.RUNS, "");
        }
        return RunsPage.of(searches, viewer.orgs(), here, clock.instant());
    }

    private RunPage run(RunRecord run, Params here) {
        RunRecord.Request request = run.request();
        Optional<Run> live = runs.find(request.namespace(), request.name(), request.id());
        boolean deleted = live.isEmpty()
                && Optional.ofNullable(client.resources(SandboxRun.class)
                                .inNamespace(request.namespace())
                                .withName(request.name())
                                .get())
                        .filter(resource -> resource.getMetadata().getUid().equals(request.id()))
                        .isEmpty();
        return RunPage.of(ledger, searches, run, live.flatMap(Run::waiting), deleted, here, clock.instant());
    }

    private Detail operation(RunRecord run, Params here) {
        return RunPage.step(searches, run.request(), here.text("op"), clock.instant())
                .map(step -> Detail.of(ledger, run.request(), step))
                .orElseThrow(() -> NOT_FOUND
                        .because("the run has no operation " + Text.quoted(here.text("op")))
                        .exception());
    }

    private Verification verify(RunRecord run) {
        verifying.acquireUninterruptibly();
        try {
            return Verification.of(
                    ledger, searches, receipts, PublicKeys.parse(keys.current().pem()), run);
        } finally {
            verifying.release();
        }
    }

    private Inbox.Page approvals(RoutingContext http, Viewer viewer, Params here) {
        String decided = here.text("decided");
        return inbox.page(
                viewer,
                here,
                decided.matches("[a-z0-9][-a-z0-9.]*")
                        ? inbox.outcome(access.enter(http, here.text("in"), "get", Viewer.GRANTS, decided), decided)
                        : Optional.empty());
    }

    private OrgPage org(Visit visit, Viewer viewer, Params here) {
        boolean mayList = viewer.may("list", "runnermanifests", visit.org(), "");
        List<RunnerManifest> manifests = mayList
                ? client.resources(RunnerManifest.class)
                        .inNamespace(visit.namespace())
                        .list()
                        .getItems()
                : List.of();
        Period period =
                here.parsed("last", text -> Names.parse(Period.class, text)).orElse(Period.DAY);
        return new OrgPage(
                summary(visit.org(), viewer),
                mayList,
                manifests.stream()
                        .map(each -> OrgPage.Signed.of(
                                each,
                                gatekeeper.manifest(
                                        visit.namespace(), each.getMetadata().getName()),
                                clock.instant()))
                        .toList(),
                Denials.of(searches, visit.org(), period, clock.instant()));
    }

    private OrgPage.Summary summary(String org, Viewer viewer) {
        Optional<OrgView> view = catalog.org(org);
        Optional<String> problem = view.flatMap(found ->
                found.problem().or(() -> catalog.tenancy(found.namespace()).flatMap(Tenancy::problem)));
        return OrgPage.Summary.of(org, view, problem, viewer);
    }
}
