package dev.paddock.operator.ledger;

import dev.paddock.core.Digest;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.manifest.Sandbox;

/**
 * A run's hold on its pod, with all that an operator needs to go on with the run after a restart.
 *
 * @param secretHash the hash of the secret with which the runner reconnects
 * @param keyId the generation of keys that the pod was given
 * @param manifest the signed text that the run is under
 */
public record Claim(
        String podName,
        String podUid,
        Digest secretHash,
        String keyId,
        long workspaceBytes,
        int processes,
        String manifest,
        String signature,
        Digest manifestHash,
        Digest runnerHash,
        Digest policyHash,
        Sandbox sandbox) {

    public Claim renewed(Manifest renewal, String renewalSignature) {
        return new Claim(
                podName,
                podUid,
                secretHash,
                keyId,
                workspaceBytes,
                processes,
                renewal.canonical(),
                renewalSignature,
                renewal.hash(),
                runnerHash,
                policyHash,
                sandbox);
    }
}
