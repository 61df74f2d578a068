package dev.paddock.e2e.shell;

import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Unchecked;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** The listening end of docs/channel.md on loopback, with its keys and its canary. */
final class Gateway implements AutoCloseable {

    private static final String NAME = "gateway.test";

    private final KeyPair authority = keys("EC");
    private final KeyPair capabilities = keys("Ed25519");
    private final ServerSocket server;
    private final int canaryPort;
    private final Socket closedPort = new Socket();

    Gateway() throws Exception {
        KeyPair own = keys("EC");
        var store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setKeyEntry("gateway", own.getPrivate(), new char[0], new X509Certificate[] {certificate(NAME, own)});
        var keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(store, new char[0]);
        var tls = SSLContext.getInstance("TLSv1.3");
        tls.init(keys.getKeyManagers(), null, null);
        server = tls.getServerSocketFactory().createServerSocket(0, 8, InetAddress.getLoopbackAddress());
        server.setSoTimeout(60_000);
        // Bound but not listening: a port of the test's own that refuses.
        closedPort.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        canaryPort = closedPort.getLocalPort();
    }

    static KeyPair keys(String algorithm) {
        return Unchecked.call(() -> {
            var generator = KeyPairGenerator.getInstance(algorithm);
            if (algorithm.equals("EC")) {
                generator.initialize(256);
            }
            return generator.generateKeyPair();
        });
    }

    private X509Certificate certificate(String name, KeyPair subject) throws Exception {
        Instant now = Instant.now();
        var builder = new JcaX509v3CertificateBuilder(
                        new X500Name("CN=authority"),
                        BigInteger.ONE,
                        Date.from(now.minusSeconds(60)),
                        Date.from(now.plusSeconds(3600)),
                        new X500Name("CN=" + name),
                        subject.getPublic())
                .addExtension(
                        Extension.subjectAlternativeName,
                        false,
                        new GeneralNames(new GeneralName(GeneralName.dNSName, name)));
        return new JcaX509CertificateConverter()
                .getCertificate(
                        builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(authority.getPrivate())));
    }

    /** What a pod's spec would tell the shell. */
    Map<String, String> environment() {
        byte[] key = capabilities.getPublic().getEncoded();
        var base64 = Base64.getEncoder();
        return new HashMap<>(Map.of(
                "PADDOCK_GATEWAY",
                "127.0.0.1:" + server.getLocalPort(),
                "PADDOCK_CANARY",
                "127.0.0.1:" + canaryPort,
                "PADDOCK_GATEWAY_NAME",
                NAME,
                "PADDOCK_GATEWAY_CA",
                base64.encodeToString(
                        Unchecked.call(() -> certificate("authority", authority).getEncoded())),
                "PADDOCK_CAPABILITY_KEY",
                base64.encodeToString(Arrays.copyOfRange(key, key.length - 32, key.length)),
                "PADDOCK_RUNNER_HASH",
                Hashes.of("image")));
    }

    PrivateKey capabilityKey() {
        return capabilities.getPrivate();
    }

    Channel accept() {
        return Unchecked.call(() -> new Channel(server.accept()));
    }

    @Override
    public void close() throws IOException {
        server.close();
        closedPort.close();
    }
}
