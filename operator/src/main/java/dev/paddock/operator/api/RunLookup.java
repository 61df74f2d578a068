package dev.paddock.operator.api;

import static dev.paddock.core.Reason.NOT_FOUND;
import static dev.paddock.core.Reason.POD_PENDING;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.Text;
import dev.paddock.crds.RunStatus;
import dev.paddock.crds.SandboxRun;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.operation.Run;
import dev.paddock.operator.operation.RunStatuses;
import dev.paddock.operator.operation.Runs;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** Finds runs by name or id, shows them, and waits for them to change. A live one costs no call to Kubernetes. */
@Singleton
public final class RunLookup {
    static final Pattern NAME = Pattern.compile("[a-z0-9]([-a-z0-9.]{0,61}[a-z0-9])?");

    /** Not every entry of the ledger is announced. */
    private static final Duration LOOK_AGAIN = Duration.ofSeconds(1);

    private final Cache<String, CompletableFuture<Boolean>> changes =
            Caffeine.newBuilder().weakValues().build();
    private final KubernetesClient client;
    private final Runs runs;
    private final Ledger ledger;
    private final RunStatuses statuses;

    RunLookup(KubernetesClient client, Runs runs, Ledger ledger, RunStatuses statuses) {
        this.client = client;
        this.runs = runs;
        this.ledger = ledger;
        this.statuses = statuses;
        runs.onChange(
                run -> Optional.ofNullable(changes.asMap().remove(run.id())).ifPresent(next -> next.complete(true)));
    }

    /** The Org's run of this name or id, even if its resource is gone. Otherwise 404. */
    public FoundRun get(Visit visit, String nameOrId) {
        return find(visit, nameOrId)
                .orElseThrow(() -> NOT_FOUND
                        .because("Org %s has no run %s".formatted(visit.org(), Text.quoted(nameOrId)))
                        .exception());
    }

    public Optional<FoundRun> find(Visit visit, String nameOrId) {
        if (!NAME.matcher(nameOrId).matches()) {
            return Optional.empty();
        }
        return runs.named(visit.namespace(), nameOrId)
                .map(FoundRun::of)
                .or(() -> stored(visit, nameOrId))
                .or(() -> ledger.run(visit.org(), nameOrId).map(this::recorded))
                .filter(found -> found.request()
                        .map(request -> request.org().equals(visit.org()))
                        .orElse(true));
    }

    /** The SandboxRun with its status as it is now, which the stored resource may not show yet. */
    public ObjectNode show(FoundRun found) {
        SandboxRun resource = found.live()
                .map(Run::resource)
                .or(found::resource)
                .orElseGet(() -> Runs.standIn(found.request().orElseThrow()));
        Optional<Refusal> waiting = found.live().flatMap(Run::waiting);
        Optional<RunStatus> status = record(found)
                .map(record -> statuses.of(resource, record, waiting))
                .or(() -> found.live()
                        .map(_ -> statuses.unrecorded(
                                resource,
                                Phase.PENDING,
                                waiting.orElse(POD_PENDING.because("the run is being checked")))))
                .or(() -> Optional.ofNullable(resource.getStatus()));
        ObjectNode shown =
                Json.object().put("apiVersion", resource.getApiVersion()).put("kind", resource.getKind());
        shown.set(
                "metadata",
                Json.MAPPER.<ObjectNode>valueToTree(resource.getMetadata()).without("managedFields"));
        ObjectNode spec = resource.getSpec() == null ? Json.object() : Json.MAPPER.valueToTree(resource.getSpec());
        shown.set("spec", found.resource().isPresent() ? spec : spec.retain("runnerManifest", "requestedBy"));
        status.ifPresent(present -> shown.set("status", Json.MAPPER.valueToTree(present)));
        return shown;
    }

    /** What the ledger has now. For a repeat under an idempotency key, that is the first run's record. */
    public Optional<RunRecord> record(FoundRun found) {
        return found.live()
                .map(Run::finished)
                .filter(finished -> finished.state() == Future.State.SUCCESS)
                .map(CompletableFuture::resultNow)
                .or(() -> ledger.run(found.id()));
    }

    /** Waits until the condition holds, the run is over, the time is up or the client has left. */
    public void await(Visit visit, FoundRun found, Duration limit, BooleanSupplier condition) {
        if (found.live().isEmpty()) {
            return;
        }
        Run run = found.live().get();
        long deadline = System.nanoTime() + limit.toNanos();
        while (true) {
            CompletableFuture<Boolean> next = changes.get(run.id(), _ -> new CompletableFuture<>());
            long left = deadline - System.nanoTime();
            if (run.finished().isDone()
                    || condition.getAsBoolean()
                    || left <= 0
                    || Access.ended(visit.http()).isDone()) {
                return;
            }
            visit.await(Duration.ofNanos(Math.min(left, LOOK_AGAIN.toNanos())), next, run.finished());
        }
    }

    private Optional<FoundRun> stored(Visit visit, String name) {
        return Optional.ofNullable(client.resources(SandboxRun.class)
                        .inNamespace(visit.namespace())
                        .withName(name)
                        .get())
                .map(resource -> {
                    Optional<RunRecord> record =
                            resource.unreadable().isPresent() ? Optional.empty() : runs.record(resource);
                    // It is so new that the watch hasn't brought it.
                    if (record.isEmpty()
                            && resource.getStatus() == null
                            && resource.unreadable().isEmpty()) {
                        return FoundRun.of(runs.accept(resource));
                    }
                    return runs.find(resource)
                            .map(FoundRun::of)
                            .orElseGet(() -> new FoundRun(
                                    Optional.of(resource), record.map(RunRecord::request), Optional.empty()));
                });
    }

    private FoundRun recorded(RunRecord record) {
        RunRecord.Request request = record.request();
        return runs.find(request.namespace(), request.name(), request.id())
                .map(FoundRun::of)
                .orElseGet(() -> new FoundRun(Optional.empty(), Optional.of(request), Optional.empty()));
    }
}
