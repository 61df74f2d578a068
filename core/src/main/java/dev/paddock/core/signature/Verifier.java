package dev.paddock.core.signature;

import static dev.paddock.core.signature.UnverifiedException.require;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import dev.paddock.core.signature.Bundle.Claim;
import dev.paddock.core.signature.Bundle.Envelope;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * Verifies signatures of one signer, offline, in the steps of the Sigstore client specification. Thread-safe. The
 * factories throw {@link IllegalArgumentException} for a malformed key, identity or trusted root.
 */
public final class Verifier {
    private static final String IN_TOTO = "application/vnd.in-toto+json";

    private final BiConsumer<Artifact, Bundle> steps;

    private Verifier(BiConsumer<Artifact, Bundle> steps) {
        this.steps = steps;
    }

    public static Verifier of(Signer signer) {
        return switch (signer) {
            case Signer.Key key -> ofKey(key.publicKey());
            case Signer.Keyless keyless -> ofIdentity(Identity.of(keyless), TrustedRoot.parse(keyless.trustedRoot()));
        };
    }

    /** Trusts the key alone, whatever else a bundle holds. */
    public static Verifier ofKey(String pem) {
        VerifyingKey key = key(pem);
        return new Verifier((artifact, bundle) -> signed(artifact, bundle, key));
    }

    /** Also holds whatever log entries and timestamps a bundle has against the trusted root. */
    public static Verifier ofKey(String pem, TrustedRoot root) {
        VerifyingKey key = key(pem);
        return new Verifier((artifact, bundle) -> {
            byte[] digest = signed(artifact, bundle, key);
            bundle.entries().forEach(entry -> LoggedSignature.read(entry).mustBeOf(bundle, digest, key));
            root.witnessedTimes(bundle);
        });
    }

    private static Verifier ofIdentity(Identity identity, TrustedRoot root) {
        root.mustServeKeyless();
        return new Verifier((artifact, bundle) -> {
            require(!bundle.certificates().isEmpty(), "the signature has no certificate, so it is not a keyless one");
            X509Certificate certificate = bundle.certificates().getFirst();
            identity.mustBeIn(certificate);
            byte[] digest = signed(artifact, bundle, new VerifyingKey(certificate.getPublicKey()));
            require(!bundle.entries().isEmpty(), "the bundle has no transparency log entry");
            bundle.entries().forEach(entry -> LoggedSignature.read(entry).mustBeOf(bundle, digest, certificate));
            List<Instant> times = root.witnessedTimes(bundle);
            require(!times.isEmpty(), "the bundle has no signed time: neither a timestamp nor a log's promise");
            root.mustHaveIssued(bundle.certificates(), times);
        });
    }

    /** Returns if the artifact was signed, and else throws {@link UnverifiedException}. */
    public void verify(Artifact artifact, String signature) {
        verify(artifact, Bundle.parse(signature));
    }

    void verify(Artifact artifact, Bundle bundle) {
        try {
            steps.accept(artifact, bundle);
        } catch (UnverifiedException | UncheckedIOException e) {
            throw e;
        } catch (RuntimeException e) {
            // The ASN.1 and Sigstore libraries meet malformed input with unchecked exceptions of any kind.
            throw new UnverifiedException("the bundle is malformed", e);
        }
    }

    private static VerifyingKey key(String pem) {
        try {
            return VerifyingKey.parse(pem);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "the public key can't be used: " + e.getMessage() + "; give what \"cosign public-key\" prints", e);
        }
    }

    /** Checks the signature itself, and gives the digest that it is over. */
    private static byte[] signed(Artifact artifact, Bundle bundle, VerifyingKey key) {
        bundle.envelope().ifPresent(envelope -> mustAttestTo(artifact, envelope));
        Artifact message = bundle.envelope()
                .map(envelope -> Artifact.of(envelope.signedBytes()))
                .orElse(artifact);
        Optional<Claim> claim = bundle.claim();
        for (Hash hash : claim.map(c -> List.of(c.hash())).orElse(List.of(Hash.values()))) {
            Optional<byte[]> digest = message.digest(hash);
            claim.ifPresent(claimed -> {
                require(digest.isPresent(), "the bundle is over a " + hash + " digest; give the file itself");
                require(
                        Arrays.equals(claimed.digest(), digest.orElseThrow()),
                        "the content differs from what was signed");
            });
            if (digest.isPresent() && key.verifies(hash, digest.get(), bundle.signature())) {
                return digest.get();
            }
        }
        throw new UnverifiedException(
                claim.isPresent()
                        ? "the signature was not made with this key"
                        : "the signature was made with another key, or the content differs from what was signed");
    }

    private static void mustAttestTo(Artifact artifact, Envelope envelope) {
        require(envelope.payloadType().equals(IN_TOTO), "the bundle's envelope is not of the type " + IN_TOTO);
        JsonNode statement;
        try {
            statement = Json.MAPPER.readTree(envelope.payload());
        } catch (IOException e) {
            throw new UnverifiedException("the bundle's envelope holds no in-toto statement", e);
        }
        String digest = HexFormat.of().formatHex(artifact.digest(Hash.SHA2_256).orElseThrow());
        require(
                statement
                        .path("subject")
                        .valueStream()
                        .anyMatch(
                                subject -> subject.at("/digest/sha256").asText().equalsIgnoreCase(digest)),
                "the content is not a subject of the attestation");
    }
}
