package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.CONCURRENCY_LIMIT;
import static dev.paddock.core.Reason.INPUT_NOT_FOUND;
import static dev.paddock.core.Reason.NETWORK_POLICY_NOT_ENFORCED;
import static dev.paddock.core.Reason.ORG_NOT_READY;
import static dev.paddock.core.Reason.POD_PENDING;
import static dev.paddock.core.Reason.START_TIMEOUT;
import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.operator.kube.Clients;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.pool.Lease;
import dev.paddock.operator.pool.Pools;
import dev.paddock.operator.pool.Ticket;
import dev.paddock.operator.trust.Admitted;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.Gatekeeper;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Gets a run its pod: the gate, its inputs, its turn, a lease, and then the claim. */
@Singleton
final class Starter {
    private static final long DEFAULT_START_MILLIS = 300_000;
    private static final Duration FIRST_LOOK = Duration.ofMillis(250);
    private static final Duration SLOWEST_LOOK = Duration.ofSeconds(10);

    private final Catalog catalog;
    private final Gatekeeper gatekeeper;
    private final Inputs inputs;
    private final Turns turns;
    private final Pools pools;
    private final Claims claims;
    private final Clock clock;

    Starter(
            Catalog catalog,
            Gatekeeper gatekeeper,
            Inputs inputs,
            Turns turns,
            Pools pools,
            Claims claims,
            Clock clock) {
        this.catalog = catalog;
        this.gatekeeper = gatekeeper;
        this.inputs = inputs;
        this.turns = turns;
        this.pools = pools;
        this.claims = claims;
        this.clock = clock;
    }

    /** Returns once the run is seated, or refuses with the reason that ends it. */
    void start(Run run, RunRecord record) {
        Duration startTimeout =
                Duration.ofMillis(requireNonNullElse(run.spec().startTimeoutMs(), DEFAULT_START_MILLIS));
        while (true) {
            try (Inputs.Resolved resolved = awaitTurn(run, record)) {
                Instant deadline = clock.instant().plus(startTimeout);
                for (var lease = awaitPod(run, deadline); lease.isPresent(); lease = awaitPod(run, deadline)) {
                    if (claims.claim(run, lease.get(), resolved)) {
                        return;
                    }
                }
            }
        }
    }

    private Inputs.Resolved awaitTurn(Run run, RunRecord record) {
        boolean justRead = false;
        while (true) {
            long seen = run.signal.seen();
            run.throwIfEnding();
            try {
                Admitted admitted = gatekeeper.admit(run.request.namespace(), run.request.manifest());
                Claims.sandbox(run, admitted.manifest());
                Inputs.paths(run.spec());
                turns.take(run, admitted.org().maxConcurrentRuns());
                return inputs.resolve(run, admitted);
            } catch (RefusedException e) {
                Reason reason = e.refusal().reason();
                if (reason.isWaiting()) {
                    if (reason != CONCURRENCY_LIMIT) {
                        turns.leave(run);
                    }
                    justRead = false;
                    run.waitFor(e.refusal());
                    run.signal.await(seen, reason == INPUT_NOT_FOUND ? nextLook(record) : Duration.ofHours(1));
                } else if (justRead) {
                    throw e;
                } else {
                    // A rejection is final, so it never rests on a cache.
                    justRead = readLive(run, seen);
                }
            }
        }
    }

    private boolean readLive(Run run, long seen) {
        try {
            catalog.refresh(run.request.namespace(), run.request.manifest());
            return true;
        } catch (KubernetesClientException e) {
            run.waitFor(ORG_NOT_READY.because(Clients.cause(e)));
            run.signal.await(seen, Duration.ofSeconds(1));
            return false;
        }
    }

    /** ConfigMaps aren't watched, so a missing one is looked for, less often as the run grows older. */
    private Duration nextLook(RunRecord record) {
        Duration wait = FIRST_LOOK.plus(
                Duration.between(record.createdAt(), clock.instant()).dividedBy(10));
        return wait.compareTo(SLOWEST_LOOK) < 0 ? wait : SLOWEST_LOOK;
    }

    /** Empty when the gate has closed meanwhile. */
    private Optional<Lease> awaitPod(Run run, Instant deadline) {
        Ticket ticket = pools.request(run.request.namespace(), run.request.manifest(), run.signal);
        try {
            while (true) {
                long seen = run.signal.seen();
                run.throwIfEnding();
                Optional<Ticket.Answer> answer = ticket.take();
                if (answer.isPresent()) {
                    return switch (answer.get()) {
                        case Ticket.Answer.Granted(Lease lease) -> Optional.of(lease);
                        case Ticket.Answer.Withdrawn() -> Optional.empty();
                        case Ticket.Answer.Rejected(Refusal refusal) -> throw refusal.exception();
                    };
                }
                Refusal obstacle = ticket.obstacle().orElse(POD_PENDING.because("the runner pod is starting"));
                Duration left = Duration.between(clock.instant(), deadline);
                if (!left.isPositive()) {
                    throw (obstacle.reason() == NETWORK_POLICY_NOT_ENFORCED
                                    ? obstacle
                                    : START_TIMEOUT.because(
                                            "no runner started within spec.startTimeoutMs: " + obstacle.message()))
                            .exception();
                }
                run.waitFor(POD_PENDING.because(obstacle.message()));
                run.signal.await(seen, left);
            }
        } finally {
            ticket.giveUp();
        }
    }
}
