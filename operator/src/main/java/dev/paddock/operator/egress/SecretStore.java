package dev.paddock.operator.egress;

import dev.paddock.core.policy.SecretKeyRef;
import java.util.Map;
import java.util.Optional;

/** Where credentials are kept. Each method throws {@code upstream_error} when the store can't be reached. */
interface SecretStore {
    /** An Org's secret. The answer may be a few seconds old. */
    Optional<String> find(String namespace, SecretKeyRef ref);

    /** Makes the next answer a fresh one. */
    void forget(String namespace, SecretKeyRef ref);

    /** A Secret that the operator owns in an Org's namespace, which is empty until it is written. */
    Map<String, String> readOwn(String namespace, String name);

    void writeOwn(String namespace, String name, Map<String, String> data);
}
