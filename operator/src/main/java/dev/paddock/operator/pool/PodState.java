package dev.paddock.operator.pool;

import static dev.paddock.core.Reason.OUT_OF_MEMORY;
import static dev.paddock.core.Reason.POD_PENDING;
import static dev.paddock.core.Reason.RUNNER_LOST;
import static dev.paddock.core.Reason.WORKSPACE_FULL;
import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.Text;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a pod's status: why it has ended, or what it is waiting for. */
final class PodState {
    private static final Pattern OWN_DISK_LIMIT =
            Pattern.compile("(?i)(?=.*(emptydir|ephemeral)).*exceed(s|ed).*limit");

    private PodState() {}

    /** Why the pod can serve no run any more, if it can't. */
    static Optional<Refusal> ending(Pod pod) {
        String name = pod.getMetadata().getName();
        PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
        String said = requireNonNullElse(status.getMessage(), "");
        if ("Evicted".equals(status.getReason()) && OWN_DISK_LIMIT.matcher(said).find()) {
            return because(
                    WORKSPACE_FULL,
                    "pod %s filled its disk and was evicted; raise the limit for the workspace: %s"
                            .formatted(name, said));
        }
        if (pod.getMetadata().getDeletionTimestamp() != null) {
            return Optional.of(deleted(name));
        }
        Optional<ContainerStateTerminated> exit = states(status)
                .map(ContainerState::getTerminated)
                .filter(Objects::nonNull)
                .findAny();
        if (exit.filter(ended -> "OOMKilled".equals(ended.getReason())).isPresent()) {
            return because(
                    OUT_OF_MEMORY,
                    "pod %s ran out of memory and was killed; raise the limit for memory".formatted(name));
        }
        if ("Failed".equals(status.getPhase()) && status.getReason() != null) {
            return because(RUNNER_LOST, "pod %s ended as %s: %s".formatted(name, status.getReason(), said));
        }
        if (exit.isPresent() || "Failed".equals(status.getPhase())) {
            return because(
                    RUNNER_LOST,
                    "pod %s ended%s"
                            .formatted(
                                    name,
                                    exit.map(ended -> " with code %d: %s"
                                                    .formatted(
                                                            ended.getExitCode(),
                                                            requireNonNullElse(ended.getMessage(), ended.getReason())))
                                            .orElse("")));
        }
        return Optional.empty();
    }

    /** What keeps the pod from starting, in its own words. */
    static Optional<Refusal> obstacle(Pod pod) {
        PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
        return Stream.concat(
                        status.getConditions().stream()
                                .filter(condition ->
                                        condition.getType().equals("PodScheduled") && condition.getMessage() != null)
                                .map(PodCondition::getMessage),
                        states(status)
                                .map(ContainerState::getWaiting)
                                .filter(waiting -> waiting != null && waiting.getMessage() != null)
                                .map(waiting -> waiting.getReason() + ": " + waiting.getMessage()))
                .findFirst()
                .flatMap(said -> because(
                        POD_PENDING,
                        "pod %s has not started: %s".formatted(pod.getMetadata().getName(), said)));
    }

    static Refusal deleted(String name) {
        return RUNNER_LOST.because("pod %s was deleted, evicted or drained".formatted(name));
    }

    private static Stream<ContainerState> states(PodStatus status) {
        return status.getContainerStatuses().stream()
                .map(ContainerStatus::getState)
                .filter(Objects::nonNull);
    }

    private static Optional<Refusal> because(Reason reason, String message) {
        return Optional.of(reason.because(Text.shortened(Text.printable(message.strip()), 1024)));
    }
}
