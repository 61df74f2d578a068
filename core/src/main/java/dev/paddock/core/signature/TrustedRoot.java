package dev.paddock.core.signature;

import static dev.paddock.core.signature.UnverifiedException.require;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.paddock.core.Json;
import dev.paddock.core.signature.Bundle.LogEntry;
import dev.sigstore.encryption.certificates.Certificates;
import dev.sigstore.fulcio.client.FulcioVerificationException;
import dev.sigstore.fulcio.client.FulcioVerifier;
import dev.sigstore.timestamp.client.ImmutableTimestampResponse;
import dev.sigstore.timestamp.client.TimestampException;
import dev.sigstore.timestamp.client.TimestampVerificationException;
import dev.sigstore.timestamp.client.TimestampVerifier;
import dev.sigstore.trustroot.CertificateAuthority;
import dev.sigstore.trustroot.SigstoreConfigurationException;
import dev.sigstore.trustroot.SigstoreTrustedRoot;
import dev.sigstore.trustroot.TransparencyLog;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The certificate authorities, logs and timestamp authorities of a Sigstore instance, and what they vouch for. */
public final class TrustedRoot {
    private static final String CODE_SIGNING = "1.3.6.1.5.5.7.3.3";

    private final SigstoreTrustedRoot root;
    private final TimestampVerifier timestamps;

    private TrustedRoot(SigstoreTrustedRoot root) throws GeneralSecurityException {
        this.root = root;
        this.timestamps = TimestampVerifier.newTimestampVerifier(root);
        // Parse every key now, so that a bad one is blamed on the root and not on some bundle.
        FulcioVerifier.newFulcioVerifier(root);
        for (TransparencyLog log : root.getTLogs()) {
            log.getPublicKey().toJavaPublicKey();
        }
    }

    /** Reads a {@code trusted_root.json}, or throws {@link IllegalArgumentException}. */
    public static TrustedRoot parse(String json) {
        if (json.isBlank()) {
            throw new IllegalArgumentException("there is no trusted root; \"paddock trusted-root\" prints one");
        }
        try {
            JsonNode tree = Json.MAPPER.readTree(json);
            // Every authority must say from when it counts. The library would take a missing start for 1970.
            for (JsonNode field : tree) {
                if (field instanceof ArrayNode authorities) {
                    authorities.removeIf(
                            authority -> !authority.findPath("validFor").hasNonNull("start"));
                }
            }
            return new TrustedRoot(SigstoreTrustedRoot.from(new ByteArrayInputStream(Json.bytes(tree))));
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("the trusted root is not JSON: " + e.getOriginalMessage(), e);
        } catch (SigstoreConfigurationException | GeneralSecurityException | RuntimeException e) {
            throw new IllegalArgumentException("the trusted root is malformed: " + UnverifiedException.describe(e), e);
        }
    }

    void mustServeKeyless() {
        if (root.getCAs().isEmpty()
                || root.getTLogs().isEmpty()
                || root.getCTLogs().isEmpty()) {
            throw new IllegalArgumentException("the trusted root needs certificateAuthorities, tlogs and ctlogs,"
                    + " each with a validFor.start; \"paddock trusted-root\" prints the public one");
        }
    }

    /** Verifies every timestamp and log entry, and gives the times at which they saw the signature. */
    List<Instant> witnessedTimes(Bundle bundle) {
        List<Instant> stamped = bundle.timestamps().stream()
                .map(timestamp -> stampedTime(timestamp, bundle.signature()))
                .toList();
        var times = new ArrayList<>(stamped);
        for (LogEntry entry : bundle.entries()) {
            TransparencyLog log = TransparencyLog.find(root.getTLogs(), entry.logId())
                    .orElseThrow(() -> new UnverifiedException(
                            "the entry's transparency log is not in the trusted root, or has no validFor.start there"));
            List<Instant> promised = new Log(log).verify(entry).stream().toList();
            for (Instant time : promised.isEmpty() ? stamped : promised) {
                require(
                        TransparencyLog.find(root.getTLogs(), entry.logId(), time)
                                .isPresent(),
                        "the transparency log's key was not valid at " + time);
            }
            times.addAll(promised);
        }
        return times;
    }

    private Instant stampedTime(byte[] timestamp, byte[] signature) {
        try {
            var response =
                    ImmutableTimestampResponse.builder().encoded(timestamp).build();
            timestamps.verify(response, signature);
            return response.getGenTime().toInstant();
        } catch (TimestampVerificationException | TimestampException e) {
            throw new UnverifiedException("a timestamp does not verify", e);
        }
    }

    /** The first certificate must be valid at each of the times, and come from an authority that was. */
    void mustHaveIssued(List<X509Certificate> chain, List<Instant> times) {
        require(
                chain.stream().noneMatch(Certificates::isSelfSigned),
                "the bundle brings a root certificate of its own");
        X509Certificate leaf = chain.getFirst();
        Instant from = leaf.getNotBefore().toInstant();
        Instant until = leaf.getNotAfter().toInstant();
        List<CertificateAuthority> authorities = root.getCAs();
        for (Instant time : times) {
            require(
                    !time.isBefore(from) && !time.isAfter(until),
                    "the signature was witnessed at %s, but its certificate was valid from %s until %s"
                            .formatted(time, from, until));
            authorities = CertificateAuthority.find(authorities, time);
        }
        try {
            FulcioVerifier.newFulcioVerifier(authorities, root.getCTLogs())
                    .verifySigningCertificate(Certificates.toCertPath(leaf));
            require(
                    Objects.requireNonNullElse(leaf.getExtendedKeyUsage(), List.of())
                            .contains(CODE_SIGNING),
                    "the certificate is not for code signing");
        } catch (FulcioVerificationException | GeneralSecurityException | IOException e) {
            throw new UnverifiedException("the trusted root does not vouch for the certificate", e);
        }
    }
}
