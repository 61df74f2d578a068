package dev.paddock.core.ledger;

import com.fasterxml.jackson.annotation.JsonValue;

/** What a ledger entry can record. docs/ledger.md lists the fields of each. */
public enum EventType {
    RUN_CREATED("run.created"),
    RUN_FINISHED("run.finished"),
    RUNNER_SELECTED("runner.selected"),
    RUNNER_STARTED("runner.started"),
    RUNNER_POLICY_LOADED("runner.policy.loaded"),
    RUNNER_MANIFEST_LOADED("runner.manifest.loaded"),
    RUNNER_MANIFEST_REFRESHED("runner.manifest.refreshed"),
    RUNNER_MANIFEST_REFRESH_FAILED("runner.manifest.refresh_failed"),
    RUNNER_REJECTED("runner.rejected"),
    SANDBOX_DANGER("sandbox.danger"),
    CAPABILITY_REQUESTED("capability.requested"),
    APPROVAL_REQUESTED("approval.requested"),
    CAPABILITY_GRANTED("capability.granted"),
    CAPABILITY_DENIED("capability.denied"),
    EXEC_STARTED("sandbox.exec.started"),
    EXEC_DENIED("sandbox.exec.denied"),
    EXEC_FINISHED("sandbox.exec.finished"),
    ARTIFACT_CREATED("artifact.created"),
    PROCESS_TIMEOUT("process.timeout"),
    NETWORK_DENIED("network.denied"),
    PATH_DENIED("path.denied");

    private final String text;

    EventType(String text) {
        this.text = text;
    }

    @JsonValue
    @Override
    public String toString() {
        return text;
    }
}
