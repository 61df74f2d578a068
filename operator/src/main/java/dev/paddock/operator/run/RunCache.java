package dev.paddock.operator.run;

import dev.paddock.crds.RunSpec;
import dev.paddock.crds.RunStatus;
import dev.paddock.crds.SandboxRun;
import dev.paddock.operator.ledger.Phase;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The watch's store of runs. Of one whose final status is written it keeps only what its TTL needs. */
public final class RunCache extends BasicItemStore<SandboxRun> {
    public RunCache() {
        super(Cache::metaNamespaceKeyFunc);
    }

    @Override
    public SandboxRun put(String key, SandboxRun run) {
        return super.put(key, isSettled(run) ? outline(run) : run);
    }

    /** Whether a run's status is final and needs no more writing. */
    static boolean isSettled(SandboxRun run) {
        RunStatus status = run.getStatus();
        return status != null
                && isFinal(status)
                && run.getMetadata().getGeneration().equals(status.observedGeneration());
    }

    static boolean isFinal(RunStatus status) {
        return Arrays.stream(Phase.values())
                .anyMatch(phase -> phase.isFinal() && phase.toString().equals(status.phase()));
    }

    private static SandboxRun outline(SandboxRun run) {
        RunStatus status = run.getStatus();
        var outline = new SandboxRun();
        outline.setMetadata(run.getMetadata()
                .edit()
                .withAnnotations(Map.<String, String>of())
                .build());
        outline.setSpec(new RunSpec(
                "",
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                run.unreadable().isPresent() ? null : run.getSpec().ttlSecondsAfterFinished()));
        outline.setStatus(new RunStatus(
                status.observedGeneration(),
                status.phase(),
                status.reason(),
                null,
                null,
                null,
                status.finishedAt(),
                null,
                null,
                0L,
                List.of(),
                0L,
                List.of(),
                List.of()));
        return outline;
    }
}
