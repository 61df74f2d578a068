package dev.paddock.operator.run;

import static dev.paddock.core.Reason.CANCELLED;
import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.MANIFEST_EXPIRED_WITH_GRACE_EXCEEDED;
import static dev.paddock.core.Reason.OUTCOME_UNKNOWN;

import dev.paddock.core.RefusedException;
import dev.paddock.crds.Api;
import dev.paddock.crds.RunStatus;
import dev.paddock.crds.SandboxRun;
import dev.paddock.operator.kube.Debouncer;
import dev.paddock.operator.kube.Labels;
import dev.paddock.operator.kube.Statuses;
import dev.paddock.operator.kube.Triggers;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.operation.Run;
import dev.paddock.operator.operation.RunStatuses;
import dev.paddock.operator.operation.Runs;
import dev.paddock.operator.trust.Catalog;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/** Hands each SandboxRun to {@link Runs}, and writes its status: at once when it ends, otherwise merged. */
@Singleton
public final class RunReconciler implements Reconciler<SandboxRun> {
    /** A run that is over sooner costs one status write. */
    private static final Duration PHASE_DELAY = Duration.ofMillis(100);

    private static final Duration PROGRESS_DELAY = Duration.ofSeconds(1);

    private final Triggers<SandboxRun> triggers = new Triggers<>();

    /** The live runs whose status is to be written now. */
    private final Set<ResourceID> due = ConcurrentHashMap.newKeySet();

    /** The phase that each live run's status shows. */
    private final ConcurrentMap<String, Phase> shownPhases = new ConcurrentHashMap<>();

    /** Runs in a namespace that no Org holds. */
    private final Set<ResourceID> unheld = ConcurrentHashMap.newKeySet();

    private final Debouncer<ResourceID> soon = new Debouncer<>(PHASE_DELAY, this::show);
    private final Debouncer<ResourceID> later = new Debouncer<>(PROGRESS_DELAY, this::show);
    private final KubernetesClient client;
    private final Runs runs;
    private final Catalog catalog;
    private final RunStatuses projection;
    private final RunEvents events;
    private final Statuses statuses;
    private final Clock clock;

    RunReconciler(
            KubernetesClient client,
            Runs runs,
            Catalog catalog,
            RunStatuses projection,
            RunEvents events,
            Statuses statuses,
            Clock clock) {
        this.client = client;
        this.runs = runs;
        this.catalog = catalog;
        this.projection = projection;
        this.events = events;
        this.statuses = statuses;
        this.clock = clock;
    }

    @Override
    public List<EventSource<?, SandboxRun>> prepareEventSources(EventSourceContext<SandboxRun> context) {
        runs.onChange(run -> {
            ResourceID id = ResourceID.fromResource(run.resource());
            if (run.finished().isDone()) {
                shownPhases.remove(run.id());
                triggers.reconcile(id);
            } else {
                (run.phase() == Phase.RUNNING && shownPhases.get(run.id()) == Phase.RUNNING ? later : soon).request(id);
            }
        });
        catalog.onChange((namespace, _) -> unheld.stream()
                .filter(id -> id.getNamespace().orElseThrow().equals(namespace))
                .forEach(triggers::reconcile));
        return List.of(triggers);
    }

    private void show(ResourceID id) {
        if (runs.hasLive(id.getNamespace().orElseThrow(), id.getName())) {
            due.add(id);
            triggers.reconcile(id);
        }
    }

    @Override
    public UpdateControl<SandboxRun> reconcile(SandboxRun resource, Context<SandboxRun> context) {
        ObjectMeta meta = resource.getMetadata();
        ResourceID id = ResourceID.fromResource(resource);
        boolean isDue = due.remove(id) || context.getRetryInfo().isPresent();
        unheld.remove(id);
        runs.endDeleted(meta.getNamespace(), meta.getName(), context.isPrimaryResourceDeleted() ? "" : meta.getUid());
        if (context.isPrimaryResourceDeleted()) {
            return UpdateControl.noUpdate();
        }
        if (RunCache.isSettled(resource)) {
            return expire(resource, resource.getStatus());
        }
        Optional<RunStatus> shown = statuses.shown(resource);
        Optional<RunStatus> status = shown.filter(RunCache::isFinal)
                .map(last -> last.observing(meta.getGeneration()))
                .or(() -> advance(resource, shown, isDue));
        if (status.isPresent()) {
            markDeadLetter(resource, status.get());
            statuses.write(resource, status.get());
            events.announce(resource, shown, status.get());
        }
        // A deletion must name the version that this write made, so it waits until the watch has brought that.
        return status.filter(RunCache::isFinal)
                .flatMap(last -> timeToLive(resource, last))
                .map(left -> UpdateControl.<SandboxRun>noUpdate()
                        .rescheduleAfter(Math.max(left.toMillis(), PROGRESS_DELAY.toMillis())))
                .orElseGet(UpdateControl::noUpdate);
    }

    /** Returns the status to write, if one is due. */
    private Optional<RunStatus> advance(SandboxRun resource, Optional<RunStatus> shown, boolean isDue) {
        if (resource.unreadable().isPresent()) {
            return Optional.of(projection.unrecorded(
                    resource,
                    Phase.REJECTED,
                    INVALID_REQUEST.because(resource.unreadable().get())));
        }
        Optional<Run> live = runs.find(resource);
        live.ifPresent(run -> runs.obey(run, resource));
        if (live.isPresent() && !isDue) {
            soon.request(ResourceID.fromResource(resource));
            return Optional.empty();
        }
        Optional<RunRecord> record = runs.record(resource);
        if (live.isPresent()) {
            if (record.isEmpty()) {
                return live.get().waiting().map(waiting -> projection.unrecorded(resource, Phase.PENDING, waiting));
            }
            shownPhases.put(live.get().id(), record.get().phase());
            if (live.get().finished().isDone()) {
                shownPhases.remove(live.get().id());
            }
            return Optional.of(projection.of(resource, record.get(), live.get().waiting()));
        }
        if (record.filter(found -> found.phase().isFinal()).isPresent()) {
            return Optional.of(projection.of(resource, record.get(), Optional.empty()));
        }
        if (record.isEmpty() && shown.map(RunStatus::runner).isPresent()) {
            return Optional.of(projection.unrecorded(
                    resource,
                    Phase.FAILED,
                    OUTCOME_UNKNOWN.because(
                            "the run had started, but the ledger doesn't know it, so it is not run again")));
        }
        return start(resource);
    }

    private Optional<RunStatus> start(SandboxRun resource) {
        ResourceID id = ResourceID.fromResource(resource);
        unheld.add(id);
        try {
            runs.accept(resource);
            unheld.remove(id);
            soon.request(id);
            return Optional.empty();
        } catch (RefusedException e) {
            return Optional.of(
                    Boolean.TRUE.equals(resource.getSpec().cancel())
                            ? projection.unrecorded(
                                    resource, Phase.CANCELLED, CANCELLED.because("the run was cancelled"))
                            : projection.unrecorded(resource, Phase.PENDING, e.refusal()));
        }
    }

    private void markDeadLetter(SandboxRun resource, RunStatus status) {
        if (MANIFEST_EXPIRED_WITH_GRACE_EXCEEDED.toString().equals(status.reason())
                && statuses.shown(resource).filter(RunCache::isFinal).isEmpty()) {
            Labels.add(client.resource(resource), Api.DEAD_LETTER_LABEL, "true");
        }
    }

    private UpdateControl<SandboxRun> expire(SandboxRun resource, RunStatus status) {
        Optional<Duration> left = timeToLive(resource, status);
        if (left.isPresent() && left.get().isPositive()) {
            return UpdateControl.<SandboxRun>noUpdate()
                    .rescheduleAfter(left.get().plusMillis(1));
        }
        if (left.isPresent()) {
            // Only as it is now: not a namesake, and not one whose TTL has just been raised.
            client.resource(resource)
                    .lockResourceVersion(resource.getMetadata().getResourceVersion())
                    .delete();
        }
        return UpdateControl.noUpdate();
    }

    /** Empty for a run that is kept. */
    private Optional<Duration> timeToLive(SandboxRun resource, RunStatus status) {
        Long ttl = resource.unreadable().isPresent() ? null : resource.getSpec().ttlSecondsAfterFinished();
        if (ttl == null || status.finishedAt() == null || isDeadLetter(resource, status)) {
            return Optional.empty();
        }
        // The status shows whole seconds, so the run may have ended up to one later.
        return Optional.of(Duration.between(
                clock.instant(), Instant.parse(status.finishedAt()).plusSeconds(ttl + 1)));
    }

    private static boolean isDeadLetter(SandboxRun resource, RunStatus status) {
        return "true".equals(resource.getMetadata().getLabels().get(Api.DEAD_LETTER_LABEL))
                || MANIFEST_EXPIRED_WITH_GRACE_EXCEEDED.toString().equals(status.reason());
    }
}
