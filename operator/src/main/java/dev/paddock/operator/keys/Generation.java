package dev.paddock.operator.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.Digest;
import dev.paddock.operator.kube.Release;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.X509ExtendedKeyManager;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** One set of keys for runners: a CA that has signed only the gateway, and the key that signs capabilities. */
public final class Generation {
    /** Long enough for any pod that was given the certificate to drain. */
    private static final Duration DRAINING = Duration.ofDays(365);

    private static final byte[] CAPABILITY_CONTEXT = "paddock-capability-v1\0".getBytes(UTF_8);

    /** The CA's own key is not kept, so it can never sign anything else. */
    record Stored(String id, String label, String createdAt, String authority, Certified server, String capabilityKey) {
        static Stored create(String label, Instant now, Duration lifetime) {
            var random = new SecureRandom();
            String id = HexFormat.of().toHexDigits(random.nextLong());
            Certified authority = Certified.authority("Paddock gateway " + id, now, lifetime.plus(DRAINING));
            return new Stored(
                    id,
                    label,
                    now.toString(),
                    authority.certificate(),
                    authority.server(List.of(serverName(id)), now, lifetime.plus(DRAINING)),
                    Base64.getEncoder().encodeToString(new Ed25519PrivateKeyParameters(random).getEncoded()));
        }

        @Override
        public String toString() {
            return id;
        }
    }

    private final Stored stored;
    private final Ed25519PrivateKeyParameters capabilityKey;
    private final X509ExtendedKeyManager keyManager;

    Generation(Stored stored) {
        this.stored = stored;
        capabilityKey = new Ed25519PrivateKeyParameters(Base64.getDecoder().decode(stored.capabilityKey()));
        try {
            var factory = KeyManagerFactory.getInstance("SunX509");
            factory.init(stored.server().keyStore(), new char[0]);
            keyManager = (X509ExtendedKeyManager) factory.getKeyManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("the Secret " + Release.KEYS_SECRET + " holds a damaged key", e);
        }
    }

    public String id() {
        return stored.id();
    }

    /** The name that pods send, by which the gateway picks this generation's certificate. */
    public String serverName() {
        return serverName(id());
    }

    /** The CA's certificate, as base64 DER. */
    public String authority() {
        return stored.authority();
    }

    public String capabilityPublicKey() {
        return Base64.getEncoder()
                .encodeToString(capabilityKey.generatePublicKey().getEncoded());
    }

    /** The signature that lets one run perform these bytes, once. */
    public byte[] capability(String runId, int number, byte[] envelope) {
        byte[] run = (runId + '\0').getBytes(UTF_8);
        byte[] message = ByteBuffer.allocate(CAPABILITY_CONTEXT.length + run.length + Integer.BYTES + 32)
                .put(CAPABILITY_CONTEXT)
                .put(run)
                .putInt(number)
                .put(Digest.hasher().digest(envelope))
                .array();
        byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
        capabilityKey.sign(Ed25519.Algorithm.Ed25519, null, message, 0, message.length, signature, 0);
        return signature;
    }

    X509ExtendedKeyManager keyManager() {
        return keyManager;
    }

    private static String serverName(String id) {
        return id + ".gateway.paddock.internal";
    }
}
