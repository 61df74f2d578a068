package dev.paddock.operator.trust;

import java.util.Optional;

/**
 * What the Org's reconciler found of its namespace.
 *
 * @param problem why no run may start there, if none may
 * @param clusterChoosesUser whether the cluster assigns user ids to the namespace's pods, as OpenShift does
 */
public record Tenancy(String org, String orgUid, Optional<String> problem, boolean clusterChoosesUser) {
    static final Optional<String> UNCHECKED = Optional.of("the operator is checking its namespace");

    /** Whether this is only what the Org's status said when the operator started. */
    public boolean isUnchecked() {
        return problem.equals(UNCHECKED);
    }
}
