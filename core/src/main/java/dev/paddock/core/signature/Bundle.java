package dev.paddock.core.signature;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;

/**
 * A signature and the evidence that came with it, whichever of cosign's formats it was in. None of it is verified.
 *
 * @param claim the digest that the bundle says was signed
 * @param envelope the attestation that is signed in place of the artifact
 * @param certificates the signer's first
 * @param timestamps RFC 3161 responses
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never handed out of this package.
record Bundle(
        byte[] signature,
        Optional<Claim> claim,
        Optional<Envelope> envelope,
        List<X509Certificate> certificates,
        List<LogEntry> entries,
        List<byte[]> timestamps) {

    static Bundle parse(String text) {
        return BundleReader.read(text);
    }

    record Claim(Hash hash, byte[] digest) {}

    /** A DSSE envelope, less its signature. */
    record Envelope(String payloadType, byte[] payload) {
        /** The pre-authentication encoding, which is what the signature covers. */
        byte[] signedBytes() {
            int typeLength = payloadType.getBytes(StandardCharsets.UTF_8).length;
            byte[] head = ("DSSEv1 " + typeLength + " " + payloadType + " " + payload.length + " ")
                    .getBytes(StandardCharsets.UTF_8);
            return ByteBuffer.allocate(head.length + payload.length)
                    .put(head)
                    .put(payload)
                    .array();
        }
    }

    /** An entry of a transparency log. Only a {@code promise}, which Rekor 2 doesn't give, vouches for its time. */
    record LogEntry(
            Optional<String> schema,
            byte[] logId,
            long index,
            long integratedTime,
            byte[] body,
            Optional<byte[]> promise,
            Optional<InclusionProof> proof) {}

    record InclusionProof(long index, long treeSize, byte[] rootHash, List<byte[]> hashes, String checkpoint) {}
}
