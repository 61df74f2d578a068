package dev.paddock.core.signature;

import static dev.paddock.sigstore.TestKey.base64;
import static dev.paddock.sigstore.TestSigstore.ISSUER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.signature.Verdict.Refused;
import dev.paddock.core.signature.Verdict.Verified;
import dev.paddock.sigstore.TestKey;
import dev.paddock.sigstore.TestSigstore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SignersTest {
    private static final byte[] PAYLOAD = "{\"name\":\"toolbox\"}".getBytes(UTF_8);
    private static final byte[] OTHER = "{\"name\":\"browser\"}".getBytes(UTF_8);
    private static final String SUBJECT = "https://ci.example.com/acme/sign@main";
    private static final String ENTRY = "/verificationMaterial/tlogEntries/0";

    private final TestKey key = TestKey.ecdsa();
    private final TestSigstore sigstore = new TestSigstore();
    private final Signer release = new Signer.Key("release", key.publicPem());
    private final Signer ci = new Signer.Keyless("ci", ISSUER, SUBJECT, null, sigstore.trustedRoot());

    SignersTest() throws IOException {}

    private static Verdict verify(Signer signer, Object signature) {
        return Signers.of(List.of(signer)).verify(PAYLOAD, signature.toString());
    }

    private static String why(Verdict verdict) {
        assertThat(verdict).isInstanceOf(Refused.class);
        return ((Refused) verdict).why();
    }

    @ParameterizedTest
    @CsvSource({
        "EC, 256, SHA256withECDSA",
        "EC, 384, SHA256withECDSA",
        "EC, 384, SHA384withECDSA",
        "EC, 521, SHA512withECDSA",
        "RSA, 2048, SHA256withRSA",
        "RSA, 2048, SHA384withRSA",
        "RSA, 2048, SHA512withRSA"
    })
    void everyKindOfKeyVerifiesItsOwnPayloadOnly(String algorithm, int bits, String signing) {
        TestKey own = TestKey.of(algorithm, bits, signing);
        var signer = new Signer.Key("k", own.publicPem());

        assertThat(verify(signer, own.signBase64(PAYLOAD))).isEqualTo(new Verified("k"));
        assertThat(why(verify(signer, own.signBase64(OTHER)))).contains("content differs");
        assertThat(why(verify(signer, key.signBase64(PAYLOAD)))).contains("another key");
    }

    @Test
    void everyFormatVerifiesHoweverItsLinesAreWrapped() {
        String bare = key.signBase64(PAYLOAD);
        String bundle = """
                {"mediaType":"application/vnd.dev.sigstore.bundle.v0.3+json","messageSignature":{"signature":"%s",\
                "messageDigest":{"algorithm":"SHA2_256","digest":"%s"}}}""".formatted(bare, base64(Digest.of(PAYLOAD).bytes()));

        for (String signature : List.of(bare, "{\"base64Signature\":\"" + bare + "\"}", bundle)) {
            for (String form : List.of(signature, signature + "\n", signature.replaceAll(".{40}", "$0\r\n"))) {
                assertThat(verify(release, form)).as(form).isEqualTo(new Verified("release"));
            }
        }
        for (String lineBreak : List.of("\r\n", " ", "\n    ")) {
            var folded = new Signer.Key("k", key.publicPem().replace("\n", lineBreak));
            assertThat(verify(folded, bare.replaceAll(".{40}", "$0" + lineBreak)))
                    .isEqualTo(new Verified("k"));
        }
    }

    @Test
    void aMalformedSignerIsNamedAndTheOthersWork() throws IOException {
        String root = sigstore.trustedRoot();
        byte[] privateKey = key.pair().getPrivate().getEncoded();
        List<Signer> malformed = List.of(
                new Signer.Key("text", "hello"),
                new Signer.Key("cut", TestKey.pem("PUBLIC KEY", new byte[] {48, 3, 1})),
                new Signer.Key("private", TestKey.pem("PRIVATE KEY", privateKey)),
                new Signer.Key("two", key.publicPem().repeat(2)),
                new Signer.Key("weak", TestKey.of("RSA", 1024, "").publicPem()),
                new Signer.Keyless("anyone", ISSUER, null, "", root),
                new Signer.Keyless("both", ISSUER, SUBJECT, ".*", root),
                new Signer.Keyless("pattern", ISSUER, null, "(?=a)", root),
                new Signer.Keyless("huge", ISSUER, null, "((a{1000}){1000}){1000}", root),
                new Signer.Keyless("rootless", ISSUER, SUBJECT, null, ""),
                new Signer.Keyless("empty", ISSUER, SUBJECT, null, "{}"),
                new Signer.Keyless("list", ISSUER, SUBJECT, null, "[[1]]"),
                new Signer.Keyless("truncated", ISSUER, SUBJECT, null, root.substring(0, 200)),
                new Signer.Keyless("keys", ISSUER, SUBJECT, null, root.replace("MFkw", "AAAA")));
        var all = new ArrayList<>(malformed);
        all.addAll(List.of(release, ci));

        Signers signers = Signers.of(all);

        assertThat(signers.problems())
                .zipSatisfy(
                        malformed,
                        (problem, signer) -> assertThat(problem)
                                .startsWith("signer \"" + signer.name() + "\": ")
                                .hasLineCount(1)
                                .doesNotContain(base64(privateKey).substring(0, 60)));
        assertThat(signers.verify(PAYLOAD, key.signBase64(PAYLOAD))).isEqualTo(new Verified("release"));
        assertThat(signers.verify(PAYLOAD, sigstore.sign(PAYLOAD, SUBJECT).toString()))
                .isEqualTo(new Verified("ci"));
        assertThat(signers).isEqualTo(Signers.of(all)).isNotEqualTo(Signers.of(malformed));
    }

    @Test
    void noSignersTrustNothing() {
        assertThat(why(Signers.of(List.of()).verify(PAYLOAD, key.signBase64(PAYLOAD))))
                .contains("no signers");
    }

    @ParameterizedTest
    @CsvSource({
        "https://ci\\.example\\.com/acme/.*, true",
        "https://ci\\.example\\.com/acme, false",
        "acme/sign@main, false",
        "https://ci|nobody, false"
    })
    void aSubjectPatternIsMatchedWhole(String pattern, boolean matches) throws IOException {
        var signer = new Signer.Keyless("ci", ISSUER, null, pattern, sigstore.trustedRoot());

        assertThat(verify(signer, sigstore.sign(PAYLOAD, SUBJECT)) instanceof Verified)
                .isEqualTo(matches);
    }

    @Test
    void keylessNeedsTheIdentityTheContentAndTheInstance() throws IOException {
        var otherIssuer = new Signer.Keyless("ci", ISSUER + "/", SUBJECT, null, sigstore.trustedRoot());

        assertThat(why(verify(otherIssuer, sigstore.sign(PAYLOAD, SUBJECT)))).contains("another identity");
        assertThat(why(verify(ci, sigstore.sign(PAYLOAD, "eve@example.com")))).contains("eve@example.com");
        assertThat(why(verify(ci, sigstore.sign(OTHER, SUBJECT)))).contains("content differs");
        assertThat(why(verify(ci, new TestSigstore().sign(PAYLOAD, SUBJECT)))).contains("not in the trusted root");
        assertThat(why(verify(ci, key.signBase64(PAYLOAD)))).contains("no certificate");
    }

    @Test
    void anExpiredCertificateCountsOnlyForWhatWasLoggedWhileItWasValid() throws IOException {
        Instant issued = Instant.now().minus(Duration.ofDays(2));

        assertThat(verify(ci, sigstore.sign(PAYLOAD, SUBJECT, issued, issued.plusSeconds(600))))
                .isEqualTo(new Verified("ci"));
        for (int seconds : new int[] {-1, 601}) {
            assertThat(why(verify(ci, sigstore.sign(PAYLOAD, SUBJECT, issued, issued.plusSeconds(seconds)))))
                    .contains("its certificate was valid from");
        }
    }

    @ParameterizedTest
    @CsvSource({"/tlogs/0/publicKey", "/ctlogs/0/publicKey", "/certificateAuthorities/0"})
    void aRetiredAuthorityVouchesForNothingNew(String authority) throws IOException {
        JsonNode root = Json.read(sigstore.trustedRoot());
        root.withObject(authority + "/validFor")
                .put("end", Instant.now().minusSeconds(60).toString());
        var signer = new Signer.Keyless("ci", ISSUER, SUBJECT, null, root.toString());
        Instant before = Instant.now().minusSeconds(120);

        assertThat(verify(signer, sigstore.sign(PAYLOAD, SUBJECT, before, before)))
                .isEqualTo(new Verified("ci"));
        assertThat(verify(signer, sigstore.sign(PAYLOAD, SUBJECT))).isInstanceOf(Refused.class);
    }

    @ParameterizedTest
    @CsvSource({
        "/verificationMaterial, tlogEntries, no transparency log entry",
        ENTRY + ", inclusionProof, no inclusion proof",
        ENTRY + ", inclusionPromise, no signed time",
        ENTRY + ", integratedTime, signed entry timestamp does not verify",
        ENTRY + "/inclusionProof, checkpoint, checkpoint is malformed",
        "'', mediaType, mediaType"
    })
    void noEvidenceMayBeLeftOut(String parent, String field, String reason) throws IOException {
        ObjectNode bundle = sigstore.sign(PAYLOAD, SUBJECT);
        bundle.withObject(parent).remove(field);

        assertThat(why(verify(ci, bundle))).contains(reason);
    }

    @Test
    void aLogEntryOfAnotherSignatureDoesNotCount() throws IOException {
        ObjectNode bundle = sigstore.sign(PAYLOAD, SUBJECT);
        bundle.withArray("/verificationMaterial/tlogEntries")
                .set(0, sigstore.sign(PAYLOAD, SUBJECT).at(ENTRY));

        assertThat(why(verify(ci, bundle))).contains("another signature");
    }

    @Test
    void cosign2sKeylessBundleVerifiesByItsPromise() throws IOException {
        ObjectNode bundle = sigstore.sign(PAYLOAD, SUBJECT);
        JsonNode entry = bundle.at(ENTRY);
        byte[] certificate =
                bundle.at("/verificationMaterial/certificate/rawBytes").binaryValue();
        ObjectNode old = Json.object()
                .put("base64Signature", bundle.at("/messageSignature/signature").asText())
                .put("cert", base64(TestKey.pem("CERTIFICATE", certificate).getBytes(UTF_8)));
        old.withObject("/rekorBundle").set("SignedEntryTimestamp", entry.at("/inclusionPromise/signedEntryTimestamp"));
        ObjectNode promised = old.withObject("/rekorBundle/Payload")
                .put("body", entry.get("canonicalizedBody").asText())
                .put("integratedTime", entry.get("integratedTime").asLong())
                .put("logID", HexFormat.of().formatHex(entry.at("/logId/keyId").binaryValue()))
                .put("logIndex", 0);

        assertThat(verify(ci, old)).isEqualTo(new Verified("ci"));
        promised.put("logIndex", 1);
        assertThat(why(verify(ci, old))).contains("signed entry timestamp");
    }

    @Test
    void anAttestationAboutAManifestDoesNotApproveIt() {
        String statement =
                "{\"subject\":[{\"digest\":{\"sha256\":\"" + Digest.of(PAYLOAD).hex() + "\"}}],\"note\":\"é\"}";
        byte[] payload = statement.getBytes(UTF_8);
        String signed = "DSSEv1 28 application/vnd.in-toto+json " + payload.length + " " + statement;
        String bundle = """
                {"mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json", "dsseEnvelope": {
                  "payloadType": "application/vnd.in-toto+json", "payload": "%s", "signatures": [{"sig": "%s"}]}}
                """.formatted(base64(payload), key.signBase64(signed.getBytes(UTF_8)));

        Verifier.of(release).verify(Artifact.of(PAYLOAD), bundle);
        assertThat(why(verify(release, bundle))).contains("attestation");
    }

    @Test
    void oneChangedBitInAnyEvidenceIsRefusedInOneLine() throws IOException {
        var random = new Random(4);
        Signers signers = Signers.of(List.of(ci, release));
        ObjectNode good = sigstore.sign(PAYLOAD, SUBJECT);
        for (String field : List.of(
                "signature", "digest", "rawBytes", "keyId", "canonicalizedBody", "signedEntryTimestamp", "rootHash")) {
            for (int i = 0; i < 40; i++) {
                ObjectNode bundle = good.deepCopy();
                byte[] bytes =
                        Base64.getDecoder().decode(bundle.findValue(field).asText());
                // The first bytes of a DER signature are framing, which a lenient parser may forgive.
                bytes[random.nextInt(5, bytes.length)] ^= (byte) (1 << random.nextInt(8));
                bundle.findParent(field).put(field, base64(bytes));

                assertThat(why(signers.verify(PAYLOAD, bundle.toString())))
                        .as(field)
                        .hasLineCount(1);
            }
        }
    }

    @Test
    void noTextMakesVerificationThrow() throws IOException {
        var random = new Random(5);
        Signers signers = Signers.of(List.of(ci, release));
        String good = sigstore.sign(PAYLOAD, SUBJECT).toString();
        for (int i = 0; i < 500; i++) {
            int at = random.nextInt(good.length());
            String damaged = new StringBuilder(good)
                    .replace(at, at + random.nextInt(60), "{}[]\":,-\033".substring(i % 9, i % 9 + 1))
                    .toString();

            assertThat(why(signers.verify(OTHER, damaged))).doesNotContain("\033", "\n");
        }
    }
}
