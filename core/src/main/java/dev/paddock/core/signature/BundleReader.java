package dev.paddock.core.signature;

import static dev.paddock.core.signature.UnverifiedException.require;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import dev.paddock.core.signature.Bundle.Claim;
import dev.paddock.core.signature.Bundle.Envelope;
import dev.paddock.core.signature.Bundle.InclusionProof;
import dev.paddock.core.signature.Bundle.LogEntry;
import java.io.ByteArrayInputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Reads the three forms in which cosign writes a signature. sigstore-java's own reader takes only one of them, and
 * refuses it when it was made with a key.
 */
final class BundleReader {
    private static final int MAX_LIST_SIZE = 64;
    private static final Set<String> MEDIA_TYPES = Set.of(
            "application/vnd.dev.sigstore.bundle+json;version=0.1",
            "application/vnd.dev.sigstore.bundle+json;version=0.2",
            "application/vnd.dev.sigstore.bundle+json;version=0.3",
            "application/vnd.dev.sigstore.bundle.v0.3+json");

    private BundleReader() {}

    static Bundle read(String text) {
        String unwrapped = text.replaceAll("[\r\n]", "").strip();
        require(!unwrapped.isEmpty(), "the signature is empty");
        try {
            if (!unwrapped.startsWith("{")) {
                byte[] signature = Base64.getDecoder().decode(unwrapped.replaceAll("\\s", ""));
                return new Bundle(signature, Optional.empty(), Optional.empty(), List.of(), List.of(), List.of());
            }
            JsonNode json = Json.MAPPER.readTree(unwrapped);
            return json.has("base64Signature") ? cosign2Bundle(json) : sigstoreBundle(json);
        } catch (JsonProcessingException e) {
            throw new UnverifiedException("the signature bundle is not JSON: " + e.getOriginalMessage());
        } catch (IllegalArgumentException e) {
            throw new UnverifiedException("the signature is neither a well-formed bundle nor base64", e);
        }
    }

    private static Bundle cosign2Bundle(JsonNode json) {
        // For a signature made with a key, "cert" holds that key.
        Optional<byte[]> certificate = optional(json, "cert")
                .map(_ -> pem(json, "cert"))
                .filter(pem -> pem.label().equals("CERTIFICATE"))
                .map(Pem::der);
        Optional<LogEntry> entry = optional(json, "rekorBundle")
                .map(rekor -> new LogEntry(
                        Optional.empty(),
                        HexFormat.of().parseHex(rekor.at("/Payload/logID").asText()),
                        number(rekor.path("Payload"), "logIndex"),
                        number(rekor.path("Payload"), "integratedTime"),
                        bytes(rekor.path("Payload"), "body"),
                        Optional.of(bytes(rekor, "SignedEntryTimestamp")),
                        Optional.empty()));
        return new Bundle(
                bytes(json, "base64Signature"),
                Optional.empty(),
                Optional.empty(),
                certificate.map(BundleReader::certificate).stream().toList(),
                entry.stream().toList(),
                List.of());
    }

    private static Bundle sigstoreBundle(JsonNode json) {
        String mediaType = json.path("mediaType").asText();
        require(MEDIA_TYPES.contains(mediaType), "the bundle's mediaType " + Text.quoted(mediaType) + " is unknown");
        Optional<JsonNode> envelope = optional(json, "dsseEnvelope");
        JsonNode message = json.path("messageSignature");
        require(
                envelope.isPresent() != message.isObject(),
                "the bundle must hold either a messageSignature or a dsseEnvelope");
        JsonNode material = json.path("verificationMaterial");
        return new Bundle(
                envelope.map(BundleReader::onlySignature).orElseGet(() -> bytes(message, "signature")),
                optional(message, "messageDigest").map(BundleReader::claim),
                envelope.map(dsse -> new Envelope(dsse.path("payloadType").asText(), bytes(dsse, "payload"))),
                certificates(material),
                list(material, "tlogEntries", BundleReader::entry),
                list(
                        material.path("timestampVerificationData"),
                        "rfc3161Timestamps",
                        timestamp -> bytes(timestamp, "signedTimestamp")));
    }

    private static byte[] onlySignature(JsonNode envelope) {
        List<byte[]> signatures = list(envelope, "signatures", signature -> bytes(signature, "sig"));
        require(signatures.size() == 1, "the bundle's envelope must hold exactly one signature");
        return signatures.getFirst();
    }

    private static Claim claim(JsonNode digest) {
        String name = digest.path("algorithm").asText();
        require(name.matches("SHA2_(256|384|512)"), "the bundle's hash " + Text.quoted(name) + " is not supported");
        return new Claim(Hash.valueOf(name), bytes(digest, "digest"));
    }

    private static List<X509Certificate> certificates(JsonNode material) {
        Function<JsonNode, X509Certificate> reader = raw -> certificate(bytes(raw, "rawBytes"));
        return optional(material, "certificate")
                .map(raw -> List.of(reader.apply(raw)))
                .orElseGet(() -> list(material.path("x509CertificateChain"), "certificates", reader));
    }

    static X509Certificate certificate(byte[] der) {
        try {
            return (X509Certificate)
                    CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der));
        } catch (CertificateException e) {
            throw new UnverifiedException("a certificate in the bundle is malformed", e);
        }
    }

    private static LogEntry entry(JsonNode entry) {
        JsonNode proof = entry.path("inclusionProof");
        require(proof.isObject(), "a log entry in the bundle has no inclusion proof");
        return new LogEntry(
                optional(entry, "kindVersion")
                        .map(kind -> kind.path("kind").asText() + " "
                                + kind.path("version").asText()),
                bytes(entry.path("logId"), "keyId"),
                number(entry, "logIndex"),
                number(entry, "integratedTime"),
                bytes(entry, "canonicalizedBody"),
                optional(entry.path("inclusionPromise"), "signedEntryTimestamp").map(BundleReader::decode),
                Optional.of(new InclusionProof(
                        number(proof, "logIndex"),
                        number(proof, "treeSize"),
                        bytes(proof, "rootHash"),
                        list(proof, "hashes", BundleReader::decode),
                        proof.at("/checkpoint/envelope").asText())));
    }

    private static Optional<JsonNode> optional(JsonNode parent, String name) {
        return Optional.ofNullable(parent.get(name)).filter(value -> !value.isNull() && !"".equals(value.textValue()));
    }

    private static <T> List<T> list(JsonNode parent, String name, Function<JsonNode, T> reader) {
        JsonNode list = optional(parent, name).orElseGet(Json.MAPPER::createArrayNode);
        require(
                list.isArray() && list.size() <= MAX_LIST_SIZE,
                "the bundle's " + name + " must be a list of at most " + MAX_LIST_SIZE);
        return list.valueStream().map(reader).toList();
    }

    /** Protocol Buffers write a 64-bit number as a string, and leave out zero. */
    private static long number(JsonNode parent, String name) {
        String digits = parent.path(name).asText("0");
        require(digits.matches("[0-9]{1,16}"), "the bundle's " + name + " is negative, too large or no number");
        return Long.parseLong(digits);
    }

    static Pem pem(JsonNode parent, String name) {
        return Pem.parse(Text.utf8(bytes(parent, name)).orElse(""));
    }

    static byte[] bytes(JsonNode parent, String name) {
        return decode(optional(parent, name).orElseThrow(() -> new UnverifiedException("the bundle has no " + name)));
    }

    private static byte[] decode(JsonNode base64) {
        return Base64.getDecoder().decode(base64.asText().replace('-', '+').replace('_', '/'));
    }
}
