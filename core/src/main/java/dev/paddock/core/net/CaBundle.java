package dev.paddock.core.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.List;

/** The certificate authorities that an upstream is checked against. With none, they are the public ones. */
public record CaBundle(List<Certificate> certificates) {
    public static final CaBundle PUBLIC = new CaBundle(List.of());

    private static final String FORM = "it must hold certificates as PEM, or that text in base64";

    /** Reads PEM, or PEM in base64, which is how Kubernetes' own {@code caBundle} fields are written. */
    public static CaBundle parse(String text) {
        try {
            byte[] pem = text.contains("-----BEGIN")
                    ? text.getBytes(UTF_8)
                    : Base64.getMimeDecoder().decode(text);
            List<Certificate> certificates = List.copyOf(
                    CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem)));
            if (certificates.isEmpty()) {
                throw new IllegalArgumentException(FORM);
            }
            return new CaBundle(certificates);
        } catch (CertificateException | IllegalArgumentException e) {
            throw new IllegalArgumentException(FORM, e);
        }
    }
}
