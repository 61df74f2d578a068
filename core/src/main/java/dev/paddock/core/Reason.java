package dev.paddock.core;

import static dev.paddock.core.Reason.NETWORK_POLICY_NOT_ENFORCED;
import static dev.paddock.core.Reason.POD_PENDING;
import static dev.paddock.core.Reason.RATE_LIMITED;
import static dev.paddock.core.Reason.UNKNOWN_OP;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** Why a run or an operation did not simply succeed. docs/reasons.md says what to do about each. */
public enum Reason {
    // A run waits.
    ORG_NOT_READY,
    MANIFEST_NOT_FOUND,
    INPUT_NOT_FOUND,
    CONCURRENCY_LIMIT,
    POD_PENDING,

    // A run or a runner is rejected.
    SIGNATURE_INVALID,
    MANIFEST_EXPIRED,
    MANIFEST_NOT_YET_VALID,
    MANIFEST_REVOKED,
    MANIFEST_HASH_STALE,
    POLICY_HASH_STALE,
    ENVIRONMENT_MISMATCH,
    ORG_MISMATCH,
    NAME_MISMATCH,
    ORG_SUSPENDED,
    RUNNER_HASH_UNKNOWN,
    RUNNER_REVOKED,
    OPS_EXCEED_MANIFEST,
    MANIFEST_EXCEEDS_RUNNER,
    SANDBOX_MODE_NOT_ALLOWED,
    SANDBOX_UNAVAILABLE,
    NETWORK_POLICY_NOT_ENFORCED,

    // An operation is denied.
    UNKNOWN_OP,
    INVALID_REQUEST,
    OP_NOT_ALLOWED,
    PATH_OUTSIDE_WORKSPACE,
    PATH_NOT_WRITABLE,
    EXECUTABLE_NOT_ALLOWED,
    NETWORK_NOT_ALLOWED,
    TOOL_NOT_ALLOWED,
    DOMAIN_NOT_ALLOWED,
    POLICY_DENIED,
    APPROVAL_DENIED,
    APPROVAL_EXPIRED,
    CAPABILITY_INVALID,
    TOO_LARGE,
    RATE_LIMITED,

    // An operation or a run fails.
    EXIT_NONZERO,
    TIMEOUT,
    OUTPUT_LIMIT_EXCEEDED,
    OUT_OF_MEMORY,
    PROCESS_LIMIT_EXCEEDED,
    WORKSPACE_FULL,
    STORAGE_FULL,
    NOT_FOUND,
    UPSTREAM_ERROR,
    OUTCOME_UNKNOWN,
    RUNNER_LOST,
    START_TIMEOUT,
    MAX_RUNTIME_EXCEEDED,
    MANIFEST_EXPIRED_WITH_GRACE_EXCEEDED,
    CANCELLED;

    public static Optional<Reason> parse(String text) {
        return Arrays.stream(values()).filter(r -> r.toString().equals(text)).findAny();
    }

    /** Whether a run waits for this to pass, rather than ends. */
    public boolean isWaiting() {
        return compareTo(POD_PENDING) <= 0;
    }

    /** Whether this ends a run for want of trust or confinement. */
    public boolean isRejection() {
        return !isWaiting() && compareTo(NETWORK_POLICY_NOT_ENFORCED) <= 0;
    }

    /** Whether an operation with this reason was refused, rather than tried. */
    public boolean isDenial() {
        return compareTo(UNKNOWN_OP) >= 0 && compareTo(RATE_LIMITED) <= 0;
    }

    /** The form that conditions and Kubernetes Events use. */
    public String camelCase() {
        return Arrays.stream(name().split("_"))
                .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
    }

    public Refusal because(String message) {
        return new Refusal(this, message);
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
