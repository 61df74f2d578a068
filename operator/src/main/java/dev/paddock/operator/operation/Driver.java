package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.CANCELLED;
import static dev.paddock.core.Reason.CONCURRENCY_LIMIT;
import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.OUTCOME_UNKNOWN;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.ledger.EventType;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.operation.Envelope;
import dev.paddock.operator.gateway.Gateway;
import dev.paddock.operator.gateway.Runner;
import dev.paddock.operator.kube.Threads;
import dev.paddock.operator.ledger.Claim;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.OperationRecord;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.pool.Pods;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jboss.logging.Logger;

/** Takes one run from its first entry to its last, on the run's own thread. */
@Singleton
final class Driver {
    private static final Logger LOG = Logger.getLogger(Driver.class);
    private static final long DEFAULT_IDLE_MILLIS = 300_000;

    /** Keeps a pod's end, which is work for its node, out of the way of the result that someone is waiting for. */
    private static final Duration RELEASE_DELAY = Duration.ofMillis(30);

    private final Ledger ledger;
    private final Starter starter;
    private final OperationPath path;
    private final InBrowser inBrowser;
    private final Deadlines deadlines;
    private final Turns turns;
    private final Gateway gateway;
    private final Pods pods;
    private final Clock clock;

    Driver(
            Ledger ledger,
            Starter starter,
            OperationPath path,
            InBrowser inBrowser,
            Deadlines deadlines,
            Turns turns,
            Gateway gateway,
            Pods pods,
            Clock clock) {
        this.ledger = ledger;
        this.starter = starter;
        this.path = path;
        this.inBrowser = inBrowser;
        this.deadlines = deadlines;
        this.turns = turns;
        this.gateway = gateway;
        this.pods = pods;
        this.clock = clock;
    }

    /** Gives a run that an earlier operator started its pod again, and the operations that it had taken on. */
    void resume(Run run, RunRecord record) {
        Claim claim = record.claim();
        if (claim == null) {
            return;
        }
        Runner runner = gateway.expectBack(claim);
        pods.adopt(run.request.namespace(), claim, runner);
        turns.hold(run);
        run.resumeCounting(ledger.lastDispatch(run.id()), record.operationCount());
        run.seat(new Run.Seat(
                runner, claim, Manifest.read(Json.read(claim.manifest())), requireNonNull(record.startedAt())));
    }

    /**
     * Returns the final record.
     *
     * @param seated is called once the run has its pod, since trust may have been withdrawn during the claim
     */
    RunRecord drive(Run run, Function<RunRecord.Request, Optional<Run>> live, Runnable seated) {
        RunRecord record = open(run, live);
        if (record.finishedAt() != null) {
            abandonQueue(run, CANCELLED.because("the run has finished"));
            return record;
        }
        Optional<Refusal> failure;
        try {
            List<Script.Step> script = Script.of(run.spec());
            if (run.seated().isEmpty()) {
                starter.start(run, record);
                seated.run();
            }
            run.seat().runner().onLoss(run::end);
            deadlines.start(run, record);
            failure = serve(run, script, record.claim() != null);
        } catch (RefusedException e) {
            failure = Optional.of(e.refusal());
        } catch (RuntimeException e) {
            LOG.errorf(e, "run %s met a fault", run.id());
            failure = Optional.of(
                    OUTCOME_UNKNOWN.because("the operator met a fault, which its log has under the run's id: "
                            + e.getClass().getSimpleName()));
        }
        // After a crash, a run without its pod counts as lost. So the pod goes last, unless it must stop now.
        Optional<Runner> runner = run.seated().map(Run.Seat::runner);
        if (run.ending().isPresent()) {
            runner.ifPresent(Runner::release);
        }
        try {
            return finish(run, failure.map(cause -> run.ending().orElse(cause)));
        } finally {
            runner.ifPresent(done -> Threads.after(RELEASE_DELAY, "release", done::release));
        }
    }

    /** Returns the run's own record, or the finished one that it repeats. */
    private RunRecord open(Run run, Function<RunRecord.Request, Optional<Run>> live) {
        while (true) {
            long seen = run.signal.seen();
            RunRecord holder = ledger.open(run.request);
            RunRecord.Request first = holder.request();
            if (first.id().equals(run.id())) {
                return holder;
            }
            if (!first.specHash().equals(run.request.specHash())) {
                run.end(INVALID_REQUEST.because("run %s used this idempotencyKey for another spec; choose another key"
                        .formatted(first.name())));
            } else if (holder.finishedAt() != null) {
                return holder;
            }
            if (run.ending().isPresent()) {
                return ledger.open(run.request.withoutKey());
            }
            run.waitFor(CONCURRENCY_LIMIT.because(
                    "run %s has the same idempotencyKey; this one will show its result".formatted(first.name())));
            var _ = live.apply(first)
                    .map(Run::finished)
                    .orElseGet(() -> CompletableFuture.completedFuture(holder))
                    .thenRun(run.signal::raise);
            run.signal.await(seen, Duration.ofMinutes(1));
        }
    }

    /** Returns why the run failed, if it did. */
    private Optional<Refusal> serve(Run run, List<Script.Step> script, boolean resumed) {
        if (resumed) {
            path.resume(run);
            // Its wait for approval may have been refused before it was taken up again.
            deadlines.resume(run);
        }
        for (Script.Step step : script) {
            Optional<Refusal> failure = Results.refusal(path.perform(run, Submission.of(step.envelope())));
            if (failure.isPresent() && (!step.continueOnError() || run.ending().isPresent())) {
                return failure.map(cause -> cause.reason()
                        .because("operation %s: %s".formatted(step.envelope().id(), cause.message())));
            }
        }
        if (Boolean.TRUE.equals(run.spec().interactive())) {
            interact(run);
        }
        return Optional.empty();
    }

    private void interact(Run run) {
        Duration patience = Duration.ofMillis(requireNonNullElse(run.spec().idleTimeoutMs(), DEFAULT_IDLE_MILLIS));
        Instant idleSince = clock.instant();
        while (true) {
            long seen = run.signal.seen();
            run.throwIfEnding();
            Optional<Submission> next = run.next();
            Duration left = patience.minus(Duration.between(idleSince, clock.instant()));
            if (next.isPresent()) {
                run.answered(next.get(), path.perform(run, next.get()));
                idleSince = clock.instant();
            } else if (run.drained()) {
                run.throwIfEnding();
                return;
            } else if (left.isPositive()) {
                run.signal.await(seen, left);
            } else {
                run.close();
            }
        }
    }

    private RunRecord finish(Run run, Optional<Refusal> failure) {
        deadlines.disarm(run);
        Phase phase = failure.map(cause -> phase(run, cause.reason())).orElse(Phase.SUCCEEDED);
        Refusal cause = failure.orElse(CANCELLED.because("the run has finished"));
        inBrowser.finish(run, cause);
        List<OperationRecord> unfinished = ledger.unfinishedOperations(run.id());
        ledger.write(run.id(), writer -> {
            unfinished.forEach(operation -> Results.abandon(writer, run, operation, cause));
            if (phase == Phase.REJECTED && cause.reason().isRejection()) {
                writer.append(
                        EventType.RUNNER_REJECTED, Entries.refusal(cause).put("manifest", run.request.manifest()));
            }
            writer.finish(phase, failure.orElse(null), Entries.context(run));
        });
        turns.leave(run);
        abandonQueue(run, cause);
        return ledger.run(run.id()).orElseThrow();
    }

    private void abandonQueue(Run run, Refusal cause) {
        run.close();
        for (Optional<Submission> next = run.next(); next.isPresent(); next = run.next()) {
            Envelope envelope = next.get().envelope();
            run.answered(
                    next.get(),
                    ledger.operation(run.id(), envelope.id())
                            .map(OperationRecord::result)
                            .orElseGet(() -> Results.refused(
                                    envelope.id(),
                                    envelope.op(),
                                    cause.reason().because("it did not run: " + cause.message()))));
        }
    }

    private static Phase phase(Run run, Reason reason) {
        if (reason == CANCELLED) {
            return Phase.CANCELLED;
        }
        return run.seated().isEmpty() && (reason.isRejection() || reason.isDenial() || reason.isWaiting())
                ? Phase.REJECTED
                : Phase.FAILED;
    }
}
