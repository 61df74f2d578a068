package dev.paddock.operator.api;

import dev.paddock.crds.SandboxRun;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.operation.Run;
import java.util.Optional;

/**
 * A run that a request has named. It has at least one of the two.
 *
 * @param resource is empty once the SandboxRun has been deleted
 * @param request is empty for one that the ledger has never taken
 */
public record FoundRun(Optional<SandboxRun> resource, Optional<RunRecord.Request> request, Optional<Run> live) {

    /** Its id in the ledger. */
    public String id() {
        return request.map(RunRecord.Request::id)
                .orElseGet(() -> resource.orElseThrow().getMetadata().getUid());
    }

    public String name() {
        return resource.map(found -> found.getMetadata().getName())
                .orElseGet(() -> request.orElseThrow().name());
    }

    static FoundRun of(Run run) {
        return new FoundRun(Optional.of(run.resource()), Optional.of(run.request()), Optional.of(run));
    }
}
