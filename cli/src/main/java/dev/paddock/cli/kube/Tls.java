package dev.paddock.cli.kube;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Bytes;
import dev.paddock.cli.kube.Kubeconfig.Section;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.OkHttpClient;

/** Whom the connection to the API server trusts, and the client certificate that it shows. */
final class Tls {
    private static final Pattern KEY =
            Pattern.compile("-----BEGIN (RSA |EC )?PRIVATE KEY-----([A-Za-z0-9+/=\\s]++)-----END");
    private static final char[] NO_PASSWORD = {};

    private Tls() {}

    /** A certificate chain and its key, both as PEM. */
    static final class Identity {
        private final byte[] certificates;
        private final byte[] key;

        Identity(byte[] certificates, byte[] key) {
            this.certificates = certificates;
            this.key = key;
        }
    }

    static void configure(OkHttpClient.Builder client, Section cluster, Optional<Identity> identity)
            throws IOException {
        try {
            X509TrustManager trust;
            if (cluster.fields().path("insecure-skip-tls-verify").asBoolean()) {
                trust = new TrustAnyone();
                client.hostnameVerifier((_, _) -> true);
            } else {
                trust = trusting(cluster.bytes("certificate-authority"));
            }
            var context = SSLContext.getInstance("TLS");
            context.init(identity.isPresent() ? showing(identity.get()) : null, new TrustManager[] {trust}, null);
            client.sslSocketFactory(context.getSocketFactory(), trust);
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IOException("a certificate or key of the kubeconfig can't be used: " + e.getMessage(), e);
        }
    }

    private static X509TrustManager trusting(Optional<byte[]> authorities)
            throws GeneralSecurityException, IOException {
        KeyStore store = null; // Java's own
        if (authorities.isPresent()) {
            store = emptyStore();
            for (Certificate authority : certificates(authorities.get())) {
                store.setCertificateEntry("ca" + store.size(), authority);
            }
        }
        var factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(store);
        return (X509TrustManager) factory.getTrustManagers()[0];
    }

    private static KeyManager[] showing(Identity identity) throws GeneralSecurityException, IOException {
        Certificate[] chain = certificates(identity.certificates);
        KeyStore store = emptyStore();
        store.setKeyEntry("user", privateKey(identity.key, chain[0].getPublicKey()), NO_PASSWORD, chain);
        var factory = KeyManagerFactory.getInstance("SunX509");
        factory.init(store, NO_PASSWORD);
        return factory.getKeyManagers();
    }

    /** It never leaves memory, so it needn't pay for the key stretching of PKCS #12. */
    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        var store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    private static Certificate[] certificates(byte[] pem) throws CertificateException {
        String withoutKey = new String(pem, ISO_8859_1)
                .replaceAll("(?s)-----BEGIN (?!CERTIFICATE-).*?-----END [A-Z ]+-----", "")
                .strip();
        Certificate[] found = CertificateFactory.getInstance("X.509")
                .generateCertificates(new ByteArrayInputStream(withoutKey.getBytes(ISO_8859_1)))
                .toArray(Certificate[]::new);
        if (found.length == 0) {
            throw new CertificateException("there is no PEM certificate");
        }
        return found;
    }

    /**
     * Java reads only PKCS #8, which is a PKCS #1 or SEC 1 key behind the name of its algorithm. The certificate has
     * that name, as the first element of its public key.
     */
    private static PrivateKey privateKey(byte[] pem, PublicKey ofCertificate) throws GeneralSecurityException {
        var block = KEY.matcher(new String(pem, ISO_8859_1));
        if (!block.find()) {
            throw new GeneralSecurityException("the client key must be PEM, without a passphrase");
        }
        byte[] der = Base64.getMimeDecoder().decode(block.group(2));
        if (block.group(1) != null) {
            byte[] info = ofCertificate.getEncoded();
            int start = info[1] < 0 ? 2 + (info[1] & 0x7f) : 2;
            byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + info[start + 1]);
            der = element(0x30, Bytes.concat(new byte[] {2, 1, 0}, algorithm, element(0x04, der)));
        }
        return KeyFactory.getInstance(ofCertificate.getAlgorithm()).generatePrivate(new PKCS8EncodedKeySpec(der));
    }

    /** A DER element, whose length takes as few bytes as it can. */
    private static byte[] element(int tag, byte[] content) {
        var element = ByteBuffer.allocate(content.length + 4).put((byte) tag);
        if (content.length > 0xff) {
            element.put((byte) 0x82).put((byte) (content.length >> 8));
        } else if (content.length > 0x7f) {
            element.put((byte) 0x81);
        }
        element.put((byte) content.length).put(content);
        return Arrays.copyOf(element.array(), element.position());
    }

    private static final class TrustAnyone implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
