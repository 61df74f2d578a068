package dev.paddock.core.signature;

import static dev.paddock.core.signature.UnverifiedException.require;

import dev.paddock.core.Json;
import dev.paddock.core.signature.Bundle.InclusionProof;
import dev.paddock.core.signature.Bundle.LogEntry;
import dev.sigstore.encryption.signers.Verifiers;
import dev.sigstore.merkle.InclusionProofVerificationException;
import dev.sigstore.merkle.InclusionProofVerifier;
import dev.sigstore.rekor.client.Checkpoints;
import dev.sigstore.rekor.client.RekorEntry.Checkpoint;
import dev.sigstore.rekor.client.RekorEntry.CheckpointSignature;
import dev.sigstore.rekor.client.RekorParseException;
import dev.sigstore.trustroot.TransparencyLog;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;

/** A transparency log of a trusted root. */
record Log(TransparencyLog log) {
    private static final int KEY_HINT_BYTES = 4;

    /** Verifies that the log holds the entry, and gives the time of that if the log signed one. */
    Optional<Instant> verify(LogEntry entry) {
        entry.proof().ifPresent(proof -> {
            mustInclude(proof, entry.body());
            mustHaveCheckpoint(proof, entry.promise().isPresent());
        });
        return entry.promise().map(promise -> {
            byte[] promised = Json.canonical(Json.object()
                    .put("body", Base64.getEncoder().encodeToString(entry.body()))
                    .put("integratedTime", entry.integratedTime())
                    .put("logID", HexFormat.of().formatHex(entry.logId()))
                    .put("logIndex", entry.index()));
            require(signed(promised, promise), "the log's signed entry timestamp does not verify");
            return Instant.ofEpochSecond(entry.integratedTime());
        });
    }

    private static void mustInclude(InclusionProof proof, byte[] body) {
        require(proof.index() < proof.treeSize(), "the inclusion proof's index lies outside its tree");
        MessageDigest leaf = Hash.SHA2_256.hasher();
        leaf.update((byte) 0);
        try {
            InclusionProofVerifier.verify(
                    leaf.digest(body), proof.index(), proof.treeSize(), proof.hashes(), proof.rootHash());
        } catch (InclusionProofVerificationException _) {
            throw new UnverifiedException("the inclusion proof does not lead to its root hash");
        }
    }

    /** Witnesses sign a checkpoint too. Rekor 2 signs under its address, and Rekor 1 under any name it was given. */
    private void mustHaveCheckpoint(InclusionProof proof, boolean rekor1) {
        Checkpoint checkpoint;
        try {
            checkpoint = Checkpoints.from(proof.checkpoint());
        } catch (RekorParseException e) {
            throw new UnverifiedException("the log's checkpoint is malformed", e);
        }
        require(
                checkpoint.getSize() == proof.treeSize()
                        && checkpoint.getBase64Hash().equals(Base64.getEncoder().encodeToString(proof.rootHash())),
                "the log's checkpoint is of another tree than the inclusion proof");
        byte[] hint = Arrays.copyOf(log.getLogId().getKeyId(), KEY_HINT_BYTES);
        CheckpointSignature signature = checkpoint.getSignatures().stream()
                .filter(line -> Arrays.equals(line.getKeyHint(), hint) && (rekor1 || isNamed(line.getIdentity())))
                .findFirst()
                .orElseThrow(() -> new UnverifiedException("the log has not signed the checkpoint"));
        require(
                signed(checkpoint.getSignedData().getBytes(StandardCharsets.UTF_8), signature.getSignature()),
                "the log's signature on the checkpoint does not verify");
    }

    private boolean isNamed(String name) {
        URI url = log.getBaseUrl();
        return name.equals(url.getHost()) || name.equals((url.getAuthority() + url.getPath()).replaceFirst("/$", ""));
    }

    private boolean signed(byte[] message, byte[] signature) {
        try {
            return Verifiers.newVerifier(log.getPublicKey().toJavaPublicKey()).verify(message, signature);
        } catch (GeneralSecurityException _) {
            return false;
        }
    }
}
