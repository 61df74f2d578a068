package dev.paddock.core.manifest;

import dev.paddock.core.Digest;
import java.time.Instant;
import java.util.Map;

/**
 * What an Org demands of a manifest, apart from its signature.
 *
 * @param acceptedPolicyHashes earlier policies that manifests may still be signed for, each until a time
 */
public record OrgTrust(
        String name,
        String environment,
        boolean suspended,
        Revoked revoked,
        Digest policyHash,
        Map<Digest, Instant> acceptedPolicyHashes) {

    public boolean development() {
        return environment.equals("development");
    }
}
