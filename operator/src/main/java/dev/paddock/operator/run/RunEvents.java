package dev.paddock.operator.run;

import static dev.paddock.core.Reason.OUTCOME_UNKNOWN;
import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.Reason;
import dev.paddock.crds.RunStatus;
import dev.paddock.crds.SandboxRun;
import dev.paddock.operator.kube.Events;
import dev.paddock.operator.ledger.Phase;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells in Kubernetes Events what a new status says that the last one didn't. */
@Singleton
final class RunEvents {
    private static final int MAX_DENIALS = 10;

    private final Events events;

    RunEvents(Events events) {
        this.events = events;
    }

    void announce(SandboxRun resource, Optional<RunStatus> before, RunStatus now) {
        long fresh = requireNonNullElse(now.operationCount(), 0L)
                - before.map(RunStatus::operationCount).orElse(0L);
        requireNonNullElse(now.operations(), List.<RunStatus.Step>of()).reversed().stream()
                .limit(Math.max(0, fresh))
                // One that ended the run is told below.
                .filter(step -> step.status().equals("denied") && !Objects.equals(step.reason(), now.reason()))
                .limit(MAX_DENIALS)
                .forEach(step -> events.warning(
                        resource, camelCase(step.reason()), "operation %s: %s".formatted(step.id(), step.message())));
        if (before.filter(old -> now.phase().equals(old.phase()) && Objects.equals(old.reason(), now.reason()))
                .isPresent()) {
            return;
        }
        String reason = now.reason() == null ? now.phase() : camelCase(now.reason());
        String message = requireNonNullElse(now.message(), "");
        switch (Phase.parse(now.phase())) {
            case FAILED, REJECTED -> events.warning(resource, reason, message);
            case PENDING -> {
                if (now.reason() != null) {
                    events.normal(resource, reason, message);
                }
            }
            default -> events.normal(resource, reason, message);
        }
    }

    private static String camelCase(@Nullable String reason) {
        return Reason.parse(requireNonNullElse(reason, ""))
                .orElse(OUTCOME_UNKNOWN)
                .camelCase();
    }
}
