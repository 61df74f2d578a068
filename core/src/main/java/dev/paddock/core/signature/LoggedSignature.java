package dev.paddock.core.signature;

import static dev.paddock.core.signature.BundleReader.bytes;
import static dev.paddock.core.signature.BundleReader.pem;
import static dev.paddock.core.signature.UnverifiedException.require;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;

/**
 * What the body of a log entry records, in any of Rekor's schemas. A log's proofs say only that this body was logged,
 * so it has to be tied to the bundle's signature.
 *
 * @param ofPayload whether {@code digest} is of an envelope's payload, rather than of the bytes that were signed
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never handed out of this package.
record LoggedSignature(byte[] digest, boolean ofPayload, byte[] signature, Credential credential) {
    /** A certificate or a public key, as DER. */
    private record Credential(boolean certificate, byte[] der) {
        static Credential ofPem(Pem pem) {
            return new Credential(pem.label().equals("CERTIFICATE"), pem.der());
        }

        static Credential ofVerifier(JsonNode verifier) {
            boolean certificate = verifier.has("x509Certificate");
            return new Credential(
                    certificate, bytes(verifier.path(certificate ? "x509Certificate" : "publicKey"), "rawBytes"));
        }

        byte[] publicKey() {
            return certificate ? BundleReader.certificate(der).getPublicKey().getEncoded() : der;
        }
    }

    static LoggedSignature read(Bundle.LogEntry entry) {
        JsonNode body;
        try {
            body = Json.MAPPER.readTree(entry.body());
        } catch (IOException _) {
            throw new UnverifiedException("the log entry's body is not JSON");
        }
        JsonNode spec = body.path("spec");
        String schema =
                body.path("kind").asText() + " " + body.path("apiVersion").asText();
        require(entry.schema().orElse(schema).equals(schema), "the log entry is of another kind than the bundle says");
        return switch (schema) {
            case "hashedrekord 0.0.1" ->
                new LoggedSignature(
                        hex(spec.at("/data/hash")),
                        false,
                        bytes(spec.path("signature"), "content"),
                        Credential.ofPem(pem(spec.at("/signature/publicKey"), "content")));
            case "hashedrekord 0.0.2" ->
                ofRekor2(spec.at("/hashedRekordV002/data"), false, spec.at("/hashedRekordV002/signature"));
            case "dsse 0.0.1" -> {
                JsonNode signature = only(spec.path("signatures"));
                yield new LoggedSignature(
                        hex(spec.path("payloadHash")),
                        true,
                        bytes(signature, "signature"),
                        Credential.ofPem(pem(signature, "verifier")));
            }
            case "dsse 0.0.2" ->
                ofRekor2(spec.at("/dsseV002/payloadHash"), true, only(spec.at("/dsseV002/signatures")));
            case "intoto 0.0.2" -> {
                JsonNode signature = only(spec.at("/content/envelope/signatures"));
                // This schema encodes the envelope's base64 a second time.
                yield new LoggedSignature(
                        hex(spec.at("/content/payloadHash")),
                        true,
                        Base64.getDecoder().decode(bytes(signature, "sig")),
                        Credential.ofPem(pem(signature, "publicKey")));
            }
            default -> throw new UnverifiedException("the log entry's kind " + Text.quoted(schema) + " is unknown");
        };
    }

    void mustBeOf(Bundle bundle, byte[] signedDigest, VerifyingKey key) {
        mustBeOf(bundle, signedDigest);
        require(Arrays.equals(credential.publicKey(), key.key().getEncoded()), "the log entry records another key");
    }

    void mustBeOf(Bundle bundle, byte[] signedDigest, X509Certificate certificate) {
        mustBeOf(bundle, signedDigest);
        require(
                credential.certificate()
                        && BundleReader.certificate(credential.der()).equals(certificate),
                "the log entry records another certificate");
    }

    private void mustBeOf(Bundle bundle, byte[] signedDigest) {
        require(
                !ofPayload || bundle.envelope().isPresent(),
                "the log entry is of an envelope, and the bundle has none");
        byte[] expected =
                ofPayload ? Hash.SHA2_256.of(bundle.envelope().orElseThrow().payload()) : signedDigest;
        require(Arrays.equals(digest, expected), "the log entry records other content");
        require(Arrays.equals(signature, bundle.signature()), "the log entry records another signature");
    }

    private static LoggedSignature ofRekor2(JsonNode hash, boolean ofPayload, JsonNode signature) {
        require(hash.path("algorithm").asText().startsWith("SHA2_"), "the log entry's hash is not supported");
        return new LoggedSignature(
                bytes(hash, "digest"),
                ofPayload,
                bytes(signature, "content"),
                Credential.ofVerifier(signature.path("verifier")));
    }

    private static byte[] hex(JsonNode hash) {
        require(hash.path("algorithm").asText().matches("sha(256|384|512)"), "the log entry's hash is not supported");
        return HexFormat.of().parseHex(hash.path("value").asText());
    }

    private static JsonNode only(JsonNode signatures) {
        require(signatures.size() == 1, "the log entry must record exactly one signature");
        return signatures.path(0);
    }
}
