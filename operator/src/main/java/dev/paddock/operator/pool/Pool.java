package dev.paddock.operator.pool;

import static dev.paddock.core.Reason.POD_PENDING;

import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.operator.gateway.Candidate;
import dev.paddock.operator.kube.Clients;
import dev.paddock.operator.kube.Debouncer;
import dev.paddock.operator.kube.Signal;
import dev.paddock.operator.kube.Threads;
import dev.paddock.operator.trust.Admitted;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The unclaimed pods of one manifest, and the runs that wait for one. It keeps as many as the manifest's pool size plus
 * one for each waiting run, and counts them itself, so no lagging cache can make it overshoot.
 */
final class Pool {
    private static final Duration REFILL_DELAY = Duration.ofMillis(100);
    private static final Duration FIRST_BACKOFF = Duration.ofMillis(100);
    private static final Duration MAX_BACKOFF_FOR_RUNS = Duration.ofSeconds(5);
    private static final Duration MAX_BACKOFF = Duration.ofMinutes(1);

    private static final class Slot {
        final Candidate candidate;
        Candidate.@Nullable Registered registered;

        @Nullable
        Refusal obstacle;

        Slot(Candidate candidate) {
            this.candidate = candidate;
        }
    }

    private final String namespace;
    private final String manifest;
    private final Pools.Parts parts;
    private final Runnable changed;
    private final Debouncer<Pool> refill = new Debouncer<>(REFILL_DELAY, Pool::adjust);

    /** By pod name, oldest first. */
    private final SequencedMap<String, Slot> slots = new LinkedHashMap<>();

    private final SequencedSet<Ticket> line = new LinkedHashSet<>();
    private RunnerPod.@Nullable Shape shape;
    private int failures;
    private Instant lastFailed = Instant.MIN;
    private @Nullable Refusal lastFailure;
    private @Nullable Thread retry;

    Pool(String namespace, String manifest, Pools.Parts parts, Runnable changed) {
        this.namespace = namespace;
        this.manifest = manifest;
        this.parts = parts;
        this.changed = changed;
    }

    synchronized Ticket join(Signal signal) {
        var ticket = new Ticket(this, signal);
        line.add(ticket);
        admit().ifPresent(admitted -> {
            if (line.contains(ticket)) {
                resize(admitted);
            } else {
                refill.request(this);
            }
        });
        return ticket;
    }

    synchronized void leave(Ticket ticket) {
        if (line.remove(ticket)) {
            adjust();
        }
    }

    synchronized void adjust() {
        admit().ifPresent(this::resize);
    }

    synchronized Pools.Figures figures() {
        int ready = (int)
                slots.values().stream().filter(slot -> slot.registered != null).count();
        return new Pools.Figures(
                ready,
                slots.size() - ready,
                slots.values().stream()
                        .map(slot -> slot.obstacle)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .or(() -> Optional.ofNullable(lastFailure)));
    }

    /** Applies the gate, drops the pods that no longer fit, and hands the ready ones to the line. */
    private Optional<Admitted> admit() {
        Admitted admitted;
        try {
            admitted = parts.gatekeeper().admit(namespace, manifest);
        } catch (RefusedException _) {
            reshape(null);
            line.forEach(ticket -> ticket.answer(new Ticket.Answer.Withdrawn()));
            line.clear();
            return Optional.empty();
        }
        reshape(RunnerPod.Shape.of(admitted, parts.keys().current()));
        for (var each = slots.values().iterator(); !line.isEmpty() && each.hasNext(); ) {
            Slot slot = each.next();
            if (slot.registered != null) {
                each.remove();
                Candidate pod = slot.candidate;
                line.removeFirst()
                        .answer(new Ticket.Answer.Granted(new Lease(
                                pod.pod(),
                                pod.uid().join(),
                                slot.registered.runner(),
                                slot.registered.report(),
                                admitted,
                                pod.admitted().manifest().hash())));
                changed.run();
            }
        }
        return Optional.of(admitted);
    }

    private void reshape(RunnerPod.@Nullable Shape wanted) {
        if (!Objects.equals(shape, wanted)) {
            shape = wanted;
            List.copyOf(slots.values()).forEach(this::drop);
            failures = 0;
            lastFailure = null;
        }
    }

    private void resize(Admitted admitted) {
        int wanted = admitted.poolSize() + line.size();
        slots.sequencedValues().reversed().stream()
                .sorted(Comparator.comparing(slot -> slot.registered != null))
                .limit(Math.max(0, slots.size() - wanted))
                .toList()
                .forEach(this::drop);
        if (wanted == 0) {
            failures = 0;
            lastFailure = null;
        }
        if (failures == 0) {
            while (slots.size() < wanted) {
                start(admitted);
            }
        } else if (slots.size() < wanted) {
            // While pods can't start, they are tried one at a time and ever more slowly.
            Duration backoff = Collections.min(List.of(
                    FIRST_BACKOFF.multipliedBy(1L << Math.min(failures - 1, 20)),
                    line.isEmpty() ? MAX_BACKOFF : MAX_BACKOFF_FOR_RUNS));
            Instant now = parts.clock().instant();
            if (!now.isBefore(lastFailed.plus(backoff))) {
                lastFailed = now;
                start(admitted);
            }
            if (retry != null) {
                retry.interrupt();
            }
            retry = Threads.after(
                    Duration.between(now, lastFailed.plus(backoff)).plusMillis(1), "pool", this::adjust);
        }
    }

    private void start(Admitted admitted) {
        String name = "%s-%s"
                .formatted(
                        manifest.replace('.', '-').substring(0, Math.min(manifest.length(), 48)),
                        HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong(), 12));
        var candidate = new Candidate(
                name,
                admitted,
                parts.keys().current(),
                new CompletableFuture<>(),
                exposed -> obstructed(name, exposed),
                new CompletableFuture<>());
        slots.put(name, new Slot(candidate));
        parts.pods()
                .follow(
                        namespace,
                        name,
                        new Pods.Follower(obstacle -> obstructed(name, obstacle), ending -> ended(candidate, ending)));
        parts.gateway().expect(candidate);
        var _ = candidate.outcome().whenComplete((registered, rejection) -> {
            if (registered != null) {
                registered(candidate, registered);
            } else if (rejection instanceof RefusedException refused) {
                rejected(name, refused.refusal());
            }
        });
        Threads.start("create", () -> {
            try {
                candidate.uid().complete(parts.pods().create(candidate));
            } catch (KubernetesClientException e) {
                candidate.uid().completeExceptionally(e);
                failed(name, POD_PENDING.because("the runner pod was refused: " + Clients.cause(e)));
            }
        });
        changed.run();
    }

    private synchronized void registered(Candidate candidate, Candidate.Registered registered) {
        Slot slot = slots.get(candidate.pod());
        if (slot == null) {
            registered.runner().release();
            return;
        }
        slot.registered = registered;
        slot.obstacle = null;
        failures = 0;
        lastFailure = null;
        registered.runner().onLoss(loss -> {
            parts.pods().delete(namespace, candidate.pod());
            Threads.start("pool", () -> failed(candidate.pod(), POD_PENDING.because(loss.message())));
        });
        changed.run();
        adjust();
    }

    private synchronized void rejected(String name, Refusal refusal) {
        if (slots.containsKey(name)
                && admit().isPresent()
                && slots.containsKey(name)
                && !line.isEmpty()
                && !refusal.reason().isWaiting()) {
            line.removeFirst().answer(new Ticket.Answer.Rejected(refusal));
        }
        failed(name, refusal);
    }

    /** The pod may be in the pool, or serve a run by now. */
    private void ended(Candidate candidate, Refusal ending) {
        if (candidate.outcome().state() == Future.State.SUCCESS) {
            candidate.outcome().resultNow().runner().lose(ending);
        } else {
            failed(candidate.pod(), POD_PENDING.because(ending.message()));
        }
    }

    private synchronized void obstructed(String name, Refusal obstacle) {
        Slot slot = slots.get(name);
        if (slot != null && slot.registered == null && !obstacle.equals(slot.obstacle)) {
            slot.obstacle = obstacle;
            line.forEach(Ticket::wake);
            changed.run();
        }
    }

    private synchronized void failed(String name, Refusal failure) {
        Slot slot = slots.get(name);
        if (slot != null) {
            drop(slot);
            failures++;
            lastFailed = parts.clock().instant();
            lastFailure = failure;
            line.forEach(Ticket::wake);
            adjust();
        }
    }

    private void drop(Slot slot) {
        Candidate candidate = slot.candidate;
        slots.remove(candidate.pod());
        changed.run();
        if (slot.registered != null) {
            slot.registered.runner().release();
            return;
        }
        candidate.outcome().cancel(false);
        var _ = candidate.uid().whenComplete((uid, _) -> {
            if (uid == null) {
                parts.pods().forget(namespace, candidate.pod());
            } else {
                parts.pods().delete(namespace, candidate.pod());
            }
        });
    }
}
