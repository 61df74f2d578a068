package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.CANCELLED;
import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.ORG_NOT_READY;
import static dev.paddock.core.Reason.OUTCOME_UNKNOWN;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.operation.Envelope;
import dev.paddock.crds.RunSpec;
import dev.paddock.crds.SandboxRun;
import dev.paddock.operator.kube.Threads;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.telemetry.Observer;
import dev.paddock.operator.telemetry.TraceContext;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.Gatekeeper;
import dev.paddock.operator.trust.OrgView;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The runs that have not finished. Every door comes through here. */
@Singleton
public final class Runs {
    /** How long a runner that has lost trust may take to hand over its last outputs. */
    private static final Duration LAST_WORDS = Duration.ofMillis(800);

    /** By namespace, name and id, so that those of a namespace or a name lie together. */
    private final ConcurrentNavigableMap<String, Run> live = new ConcurrentSkipListMap<>();

    private final List<Consumer<Run>> listeners = new CopyOnWriteArrayList<>();
    private final Driver driver;
    private final Catalog catalog;
    private final Gatekeeper gatekeeper;
    private final Ledger ledger;
    private final KubernetesClient client;
    private final Observer observer;

    Runs(
            Driver driver,
            Catalog catalog,
            Gatekeeper gatekeeper,
            Ledger ledger,
            KubernetesClient client,
            Observer observer) {
        this.observer = observer;
        this.driver = driver;
        this.catalog = catalog;
        this.gatekeeper = gatekeeper;
        this.ledger = ledger;
        this.client = client;
        catalog.onChange((namespace, _) -> under(namespace + "/").forEach(this::judge));
    }

    /** The listener hears when a run's status has something new to show. */
    public void onChange(Consumer<Run> listener) {
        listeners.add(listener);
    }

    /** Takes up the runs that an earlier operator left unfinished. Call this before runners can reconnect. */
    public void recover() {
        for (RunRecord record : ledger.unfinishedRuns()) {
            RunRecord.Request request = record.request();
            Optional<SandboxRun> resource = fetch(request);
            Run run = newRun(request, resource.orElseGet(() -> standIn(request)));
            live.put(key(request.namespace(), request.name(), request.id()), run);
            if (catalog.suspendedEverywhere()) {
                run.end(OUTCOME_UNKNOWN.because(
                        "the ledger was restored from a backup, which doesn't know how the run ended"));
            }
            resource.ifPresentOrElse(found -> obey(run, found), () -> run.end(deleted()));
            driver.resume(run, record);
            judge(run);
            drive(run);
        }
    }

    /**
     * Starts a run, or tells a live one of its resource's latest spec. One that has finished is not started again.
     * Refuses as {@code org_not_ready} if no Org holds the namespace.
     */
    public Run accept(SandboxRun resource) {
        ObjectMeta meta = resource.getMetadata();
        Run run = find(resource).orElseGet(() -> {
            Run fresh = newRun(request(resource, catalog.orgOf(meta.getNamespace())), resource);
            obey(fresh, resource);
            Run earlier = live.putIfAbsent(key(meta.getNamespace(), meta.getName(), meta.getUid()), fresh);
            if (earlier == null) {
                drive(fresh);
            }
            return requireNonNullElse(earlier, fresh);
        });
        obey(run, resource);
        return run;
    }

    public Optional<Run> find(SandboxRun resource) {
        ObjectMeta meta = resource.getMetadata();
        return find(meta.getNamespace(), meta.getName(), meta.getUid());
    }

    public Optional<Run> find(String namespace, String name, String id) {
        return Optional.ofNullable(live.get(key(namespace, name, id)));
    }

    /** The latest live run of this name. */
    public Optional<Run> named(String namespace, String name) {
        return under(namespace + "/" + name + "/").stream().max(Comparator.comparingLong(run -> run.arrival));
    }

    public boolean hasLive(String namespace, String name) {
        return !under(namespace + "/" + name + "/").isEmpty();
    }

    /** The record that a resource shows: its own, or that of the finished run which it repeats. */
    public Optional<RunRecord> record(SandboxRun resource) {
        ObjectMeta meta = resource.getMetadata();
        String key = resource.getSpec().idempotencyKey();
        return ledger.run(meta.getUid())
                .or(() -> catalog.tenancy(meta.getNamespace())
                        .flatMap(tenancy -> key == null ? Optional.empty() : ledger.runWithKey(tenancy.org(), key))
                        .filter(first -> first.finishedAt() != null
                                && first.request().specHash().equals(specHash(resource.getSpec()))));
    }

    /** Ends the live runs of this name whose resource is gone. {@code present} is a UID that is known to exist. */
    public void endDeleted(String namespace, String name, String present) {
        for (Run run : under(namespace + "/" + name + "/")) {
            if (!run.id().equals(present) && fetch(run.request).isEmpty()) {
                run.end(deleted());
            }
        }
    }

    /** Sends an interactive run an operation. The same id again gets the same result, and never runs twice. */
    public Submission submit(Run run, Envelope envelope, TraceContext caller) {
        Optional<Submission> recorded = recorded(run.id(), envelope);
        if (recorded.isPresent()) {
            return recorded.get();
        }
        if (!Boolean.TRUE.equals(run.spec().interactive())) {
            throw INVALID_REQUEST
                    .because("run %s takes no operations but those of its spec; start one with interactive: true"
                            .formatted(run.request.name()))
                    .exception();
        }
        Submission queued = run.enqueue(Submission.of(envelope, caller));
        if (!queued.envelope().equals(envelope)) {
            OperationPath.demandSame(queued.envelope().digest(), envelope);
        }
        return queued;
    }

    /** The answer to an operation that already has a result, in a live run or a finished one. */
    public Optional<Submission> recorded(String runId, Envelope envelope) {
        return ledger.operation(runId, envelope.id()).flatMap(known -> {
            OperationPath.demandSame(known.digest(), envelope);
            return Optional.ofNullable(known.result())
                    .map(result -> new Submission(
                            envelope,
                            TraceContext.NONE,
                            new CompletableFuture<>(),
                            CompletableFuture.completedFuture(result)));
        });
    }

    private Run newRun(RunRecord.Request request, SandboxRun resource) {
        return new Run(request, resource, run -> listeners.forEach(listener -> listener.accept(run)));
    }

    private void drive(Run run) {
        RunRecord.Request request = run.request;
        Threads.start("run " + request.name(), () -> {
            try {
                RunRecord record = observer.run(
                        request,
                        TraceContext.ofAnnotations(run.resource().getMetadata().getAnnotations()),
                        () -> driver.drive(
                                run, first -> find(first.namespace(), first.name(), first.id()), () -> judge(run)));
                live.remove(key(request.namespace(), request.name(), request.id()));
                run.finished().complete(record);
                run.changed();
            } catch (RuntimeException e) {
                // The ledger took no last entry. The run stays here, so that it is not started again.
                run.finished().completeExceptionally(e);
                throw e;
            }
        });
    }

    /** Tells a live run of its resource's latest spec. */
    public void obey(Run run, SandboxRun resource) {
        run.update(resource);
        if (Boolean.TRUE.equals(resource.getSpec().cancel())) {
            run.end(CANCELLED.because("the run was cancelled"));
        }
        if (resource.getMetadata().getDeletionTimestamp() != null) {
            run.end(deleted());
        }
        if (Boolean.TRUE.equals(resource.getSpec().close())) {
            run.close();
        }
    }

    /** Ends a run whose Org or manifest has lost the right to run, and has any other look again. */
    private void judge(Run run) {
        Optional<Refusal> refusal;
        try {
            OrgView org = catalog.orgOf(run.request.namespace());
            refusal = org.name().equals(run.request.org())
                    ? run.seated()
                            .flatMap(seat -> gatekeeper.inFlight(
                                    org, seat.manifest(), seat.claim().signature()))
                    : Optional.of(orphaned(run));
        } catch (RefusedException _) {
            refusal = Optional.of(orphaned(run));
        }
        refusal.ifPresent(cause -> {
            run.end(cause);
            run.seated()
                    .ifPresent(seat -> Threads.after(
                            LAST_WORDS, "revoke", () -> seat.runner().lose(cause)));
        });
        run.signal.raise();
    }

    private static Refusal orphaned(Run run) {
        return ORG_NOT_READY.because("Org %s was deleted, or no longer holds the namespace %s"
                .formatted(run.request.org(), run.request.namespace()));
    }

    private static Refusal deleted() {
        return CANCELLED.because("the SandboxRun was deleted");
    }

    private Optional<SandboxRun> fetch(RunRecord.Request request) {
        return Optional.ofNullable(client.resources(SandboxRun.class)
                        .inNamespace(request.namespace())
                        .withName(request.name())
                        .get())
                .filter(found -> found.getMetadata().getUid().equals(request.id())
                        && found.unreadable().isEmpty());
    }

    private Collection<Run> under(String prefix) {
        return live.subMap(prefix, prefix + Character.MAX_VALUE).values();
    }

    private static String key(String namespace, String name, String id) {
        return namespace + "/" + name + "/" + id;
    }

    private static RunRecord.Request request(SandboxRun resource, OrgView org) {
        ObjectMeta meta = resource.getMetadata();
        RunSpec spec = resource.getSpec();
        return new RunRecord.Request(
                meta.getUid(),
                org.name(),
                meta.getNamespace(),
                meta.getName(),
                spec.runnerManifest(),
                specHash(spec),
                spec.requestedBy(),
                spec.idempotencyKey());
    }

    /** Covers what a run is to do. */
    public static Digest specHash(RunSpec spec) {
        return Json.hash(Json.MAPPER
                .<ObjectNode>valueToTree(spec)
                .remove(List.of("cancel", "close", "ttlSecondsAfterFinished")));
    }

    /** For a run whose resource is gone. */
    public static SandboxRun standIn(RunRecord.Request request) {
        var resource = new SandboxRun();
        resource.setMetadata(new ObjectMetaBuilder()
                .withNamespace(request.namespace())
                .withName(request.name())
                .withUid(request.id())
                .withGeneration(0L)
                .build());
        resource.setSpec(new RunSpec(
                request.manifest(), null, null, null, null, null, null, null, true, null, request.requestedBy(), null));
        return resource;
    }
}
