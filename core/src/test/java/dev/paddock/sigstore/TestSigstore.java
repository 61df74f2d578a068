package dev.paddock.sigstore;

import static dev.paddock.sigstore.TestKey.base64;
import static dev.paddock.sigstore.TestKey.hex;
import static dev.paddock.sigstore.TestKey.sha256;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * A private Sigstore instance in memory: a certificate authority, a certificate log and a Rekor 1 log. The cluster tests
 * compile this package too, so it uses none of Paddock's classes.
 */
public final class TestSigstore {
    public static final String ISSUER = "https://issuer.example.com";
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final X500Name AUTHORITY = new X500Name("CN=test authority");

    private final TestKey authority = TestKey.ecdsa();
    private final TestKey certificateLog = TestKey.ecdsa();
    private final TestKey rekor = TestKey.ecdsa();
    private final Instant founded = Instant.now().minus(Duration.ofDays(30));
    private final byte[] authorityCertificate;

    public TestSigstore() throws IOException {
        authorityCertificate = signed(builder(AUTHORITY, authority.publicDer(), founded, Duration.ofDays(365))
                        .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
                        .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign)))
                .getEncoded();
    }

    public byte[] authorityCertificate() {
        return authorityCertificate.clone();
    }

    public String trustedRoot() {
        return """
                {"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1",
                 "certificateAuthorities": [{"uri": "https://fulcio.example.com", "validFor": {"start": "%s"},
                   "certChain": {"certificates": [{"rawBytes": "%s"}]}}],
                 "tlogs": [%s], "ctlogs": [%s]}
                """.formatted(founded, base64(authorityCertificate), log(rekor), log(certificateLog));
    }

    /** A Sigstore bundle, as cosign 3 writes one. */
    public ObjectNode sign(byte[] payload, String subject) throws IOException {
        Instant now = Instant.now();
        return sign(payload, subject, now, now);
    }

    public ObjectNode sign(byte[] payload, String subject, Instant issued, Instant logged) throws IOException {
        TestKey key = TestKey.ecdsa();
        byte[] certificate = certify(key.publicDer(), subject, issued);
        String signature = key.signBase64(payload);
        byte[] body = JSON.writeValueAsBytes(JSON.readTree("""
                {"apiVersion": "0.0.1", "kind": "hashedrekord", "spec": {
                  "data": {"hash": {"algorithm": "sha256", "value": "%s"}},
                  "signature": {"content": "%s", "publicKey": {"content": "%s"}}}}
                """.formatted(
                        hex(sha256(payload)),
                        signature,
                        base64(TestKey.pem("CERTIFICATE", certificate).getBytes(UTF_8)))));
        Entry entry = record(body, logged);
        ObjectNode bundle = (ObjectNode) JSON.readTree("""
                {"mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json",
                 "messageSignature": {"messageDigest": {"algorithm": "SHA2_256", "digest": "%s"}, "signature": "%s"},
                 "verificationMaterial": {"certificate": {"rawBytes": "%s"}, "tlogEntries": [{
                   "logId": {"keyId": "%s"}, "kindVersion": {"kind": "hashedrekord", "version": "0.0.1"},
                   "integratedTime": "%d", "canonicalizedBody": "%s",
                   "inclusionPromise": {"signedEntryTimestamp": "%s"},
                   "inclusionProof": {"treeSize": "1", "rootHash": "%s"}}]}}
                """.formatted(
                        base64(sha256(payload)),
                        signature,
                        base64(certificate),
                        base64(id(rekor)),
                        logged.getEpochSecond(),
                        base64(body),
                        entry.promise(),
                        entry.leaf()));
        bundle.withObject("/verificationMaterial/tlogEntries/0/inclusionProof/checkpoint")
                .put("envelope", entry.checkpoint());
        return bundle;
    }

    /** The only entry of a log, so that its leaf is the tree's root. */
    public record Entry(ObjectNode promised, String promise, String leaf, String checkpoint) {}

    public Entry record(byte[] body, Instant time) {
        ObjectNode promised = JSON.createObjectNode()
                .put("body", base64(body))
                .put("integratedTime", time.getEpochSecond())
                .put("logID", hex(id(rekor)))
                .put("logIndex", 0);
        String leaf = base64(sha256(new byte[1], body));
        String note = "log.example.com - 1\n1\n" + leaf + "\n";
        byte[] signature = rekor.sign(note.getBytes(UTF_8));
        var line = ByteBuffer.allocate(4 + signature.length).put(id(rekor), 0, 4);
        String checkpoint =
                note + "\n— log.example.com " + base64(line.put(signature).array()) + "\n";
        return new Entry(promised, rekor.signBase64(promised.toString().getBytes(UTF_8)), leaf, checkpoint);
    }

    /** A ten-minute certificate with the certificate log's receipt embedded in it. */
    public byte[] certify(byte[] publicKey, String subject, Instant now) throws IOException {
        int type = subject.contains("://") ? GeneralName.uniformResourceIdentifier : GeneralName.rfc822Name;
        var builder = builder(new X500Name(""), publicKey, now, Duration.ofMinutes(10))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_codeSigning))
                .addExtension(Extension.subjectAlternativeName, true, new GeneralNames(new GeneralName(type, subject)))
                .addExtension(new ASN1ObjectIdentifier("1.3.6.1.4.1.57264.1.8"), false, new DERUTF8String(ISSUER));
        byte[] receipts =
                receipts(signed(builder).toASN1Structure().getTBSCertificate().getEncoded(), now);
        builder.addExtension(new ASN1ObjectIdentifier("1.3.6.1.4.1.11129.2.4.2"), false, new DEROctetString(receipts));
        return signed(builder).getEncoded();
    }

    /** A list of one signed certificate timestamp (RFC 6962, sections 3.2 and 3.3). */
    private byte[] receipts(byte[] precertificate, Instant now) {
        byte[] signature = certificateLog.sign(ByteBuffer.allocate(49 + precertificate.length)
                .putShort((short) 0)
                .putLong(now.toEpochMilli())
                .putShort((short) 1)
                .put(id(authority))
                .put((byte) 0)
                .putShort((short) precertificate.length)
                .put(precertificate)
                .putShort((short) 0)
                .array());
        int length = 47 + signature.length;
        return ByteBuffer.allocate(4 + length)
                .putShort((short) (length + 2))
                .putShort((short) length)
                .put((byte) 0)
                .put(id(certificateLog))
                .putLong(now.toEpochMilli())
                .put(new byte[] {0, 0, 4, 3})
                .putShort((short) signature.length)
                .put(signature)
                .array();
    }

    private static X509v3CertificateBuilder builder(X500Name subject, byte[] key, Instant from, Duration life) {
        return new X509v3CertificateBuilder(
                AUTHORITY,
                new BigInteger(1, Arrays.copyOf(sha256(key), 16)),
                Date.from(from),
                Date.from(from.plus(life)),
                subject,
                SubjectPublicKeyInfo.getInstance(key));
    }

    private X509CertificateHolder signed(X509v3CertificateBuilder builder) {
        try {
            return builder.build(new JcaContentSignerBuilder("SHA256withECDSA")
                    .build(authority.pair().getPrivate()));
        } catch (OperatorCreationException e) {
            throw new IllegalStateException(e);
        }
    }

    private String log(TestKey key) {
        return """
                {"baseUrl": "https://log.example.com", "hashAlgorithm": "SHA2_256", "logId": {"keyId": "%s"},
                 "publicKey": {"rawBytes": "%s", "keyDetails": "PKIX_ECDSA_P256_SHA_256", "validFor": {"start": "%s"}}}
                """.formatted(base64(id(key)), base64(key.publicDer()), founded);
    }

    private static byte[] id(TestKey key) {
        return sha256(key.publicDer());
    }
}
