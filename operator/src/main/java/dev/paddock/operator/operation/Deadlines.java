package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.MANIFEST_EXPIRED_WITH_GRACE_EXCEEDED;
import static dev.paddock.core.Reason.MAX_RUNTIME_EXCEEDED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.Refusal;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.operator.kube.Threads;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.OperationRecord;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.ledger.RunRecord;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/** Ends a run at its manifest's {@code maxRuntimeMs}, or when the grace after the manifest's expiry is over. */
@Singleton
final class Deadlines {
    private record Timer(
            Thread thread, Duration paused, @Nullable Instant pausedSince) {}

    private final ConcurrentMap<Run, Timer> timers = new ConcurrentHashMap<>();
    private final Ledger ledger;
    private final Clock clock;

    Deadlines(Ledger ledger, Clock clock) {
        this.ledger = ledger;
        this.clock = clock;
    }

    void start(Run run, RunRecord record) {
        Instant waitingSince = record.phase() == Phase.AWAITING_APPROVAL
                ? ledger.unfinishedOperations(run.id()).stream()
                        .map(OperationRecord::waitingSince)
                        .filter(Objects::nonNull)
                        .findAny()
                        .orElse(null)
                : null;
        arm(run, record.paused(), waitingSince);
    }

    /** Waiting for approval doesn't count toward the run's time. */
    void pause(Run run) {
        Timer timer = requireNonNull(timers.get(run));
        arm(run, timer.paused(), requireNonNullElse(timer.pausedSince(), clock.instant()));
    }

    void resume(Run run) {
        Timer timer = requireNonNull(timers.get(run));
        if (timer.pausedSince() != null) {
            arm(run, timer.paused().plus(Duration.between(timer.pausedSince(), clock.instant())), null);
        }
    }

    private void arm(Run run, Duration paused, @Nullable Instant pausedSince) {
        disarm(run);
        Manifest manifest = run.seat().manifest();
        Instant runtimeEnds = run.seat().startedAt().plus(manifest.maxRuntime()).plus(paused);
        boolean graceFirst = pausedSince != null || manifest.graceEndsAt().isBefore(runtimeEnds);
        Refusal cause = graceFirst
                ? MANIFEST_EXPIRED_WITH_GRACE_EXCEEDED.because(
                        "manifest %s expired at %s, and its grace ended at %s; renew manifests before they expire"
                                .formatted(manifest.name(), manifest.expiresAt(), manifest.graceEndsAt()))
                : MAX_RUNTIME_EXCEEDED.because("the run took longer than the %d ms that manifest %s allows"
                        .formatted(manifest.maxRuntime().toMillis(), manifest.name()));
        Duration left = Duration.between(clock.instant(), graceFirst ? manifest.graceEndsAt() : runtimeEnds);
        timers.put(run, new Timer(Threads.after(left, "deadline", () -> run.end(cause)), paused, pausedSince));
        if (left.isNegative()) {
            run.end(cause);
        }
    }

    /** Follows a renewed manifest. */
    void rearm(Run run) {
        Timer timer = timers.get(run);
        if (timer != null) {
            arm(run, timer.paused(), timer.pausedSince());
        }
    }

    void disarm(Run run) {
        Timer timer = timers.remove(run);
        if (timer != null) {
            timer.thread().interrupt();
        }
    }
}
