package dev.paddock.core.signature;

import com.google.re2j.PatternSyntaxException;
import dev.paddock.core.Text;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Primitive;
import org.bouncycastle.asn1.ASN1UTF8String;
import org.bouncycastle.asn1.x509.GeneralName;

/** Whom a keyless signer's certificate must name. */
record Identity(String issuer, Predicate<String> subject) {
    private static final String ISSUER = "1.3.6.1.4.1.57264.1.8";
    private static final String ISSUER_AS_RAW_TEXT = "1.3.6.1.4.1.57264.1.1";
    private static final Pattern REPEAT = Pattern.compile("\\{(?:[0-9]{1,4},)?([0-9]{1,4}),?\\}");
    private static final int MAX_PATTERN_LENGTH = 1024;
    private static final int MAX_PROGRAM_SIZE = 1_000_000;

    static Identity of(Signer.Keyless signer) {
        String subject = Objects.requireNonNullElse(signer.subject(), "").strip();
        String pattern = Objects.requireNonNullElse(signer.subjectRegExp(), "").strip();
        if (signer.issuer().isBlank() || subject.isEmpty() == pattern.isEmpty()) {
            throw new IllegalArgumentException("give an issuer, and either a subject or a subjectRegExp");
        }
        return new Identity(signer.issuer().strip(), pattern.isEmpty() ? subject::equals : matcher(pattern));
    }

    private static Predicate<String> matcher(String pattern) {
        // RE2/J writes counted repeats out, so a few nested ones would take all memory.
        double size = REPEAT.matcher(pattern)
                .results()
                .mapToDouble(repeat -> Math.max(1, Integer.parseInt(repeat.group(1))))
                .reduce(pattern.length(), (a, b) -> a * b);
        if (pattern.length() > MAX_PATTERN_LENGTH || size > MAX_PROGRAM_SIZE) {
            throw new IllegalArgumentException("subjectRegExp is too large; keep it to " + MAX_PATTERN_LENGTH
                    + " characters, and write + in place of counts such as {40}");
        }
        try {
            return com.google.re2j.Pattern.compile(pattern)::matches;
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("subjectRegExp is not RE2: " + e.getMessage(), e);
        }
    }

    void mustBeIn(X509Certificate certificate) {
        try {
            String theirSubject = subjectOf(certificate);
            String theirIssuer = issuerOf(certificate);
            UnverifiedException.require(
                    issuer.equals(theirIssuer) && subject.test(theirSubject),
                    "the signature is by another identity: %s from %s"
                            .formatted(Text.quoted(theirSubject), Text.quoted(theirIssuer)));
        } catch (CertificateParsingException | IOException e) {
            throw new UnverifiedException("the certificate's identity is malformed", e);
        }
    }

    private static String subjectOf(X509Certificate certificate) throws CertificateParsingException {
        Collection<List<?>> names = Objects.requireNonNullElse(certificate.getSubjectAlternativeNames(), List.of());
        UnverifiedException.require(names.size() == 1, "the certificate must name exactly one subject");
        List<?> name = names.iterator().next();
        int type = (Integer) name.getFirst();
        UnverifiedException.require(
                type == GeneralName.rfc822Name || type == GeneralName.uniformResourceIdentifier,
                "the certificate's subject is neither an e-mail address nor a URI");
        return (String) name.get(1);
    }

    private static String issuerOf(X509Certificate certificate) throws IOException {
        byte[] issuer = certificate.getExtensionValue(ISSUER);
        if (issuer != null) {
            return ASN1UTF8String.getInstance(ASN1Primitive.fromByteArray(octets(issuer)))
                    .getString();
        }
        byte[] raw = certificate.getExtensionValue(ISSUER_AS_RAW_TEXT);
        UnverifiedException.require(raw != null, "the certificate names no issuer");
        return new String(octets(raw), StandardCharsets.UTF_8);
    }

    private static byte[] octets(byte[] extension) {
        return ASN1OctetString.getInstance(extension).getOctets();
    }
}
