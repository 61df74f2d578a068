package dev.paddock.core.receipt;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The P-256 key that signs, and the public half of every key that ever has.
 *
 * @param privateKey PKCS #8, in base64
 * @param publicKeys PEM, the signing key's first
 */
public record Keyring(String privateKey, List<String> publicKeys) {
    public static Keyring generate() {
        try {
            var generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            KeyPair pair = generator.generateKeyPair();
            String body = Base64.getMimeEncoder(64, "\n".getBytes(US_ASCII))
                    .encodeToString(pair.getPublic().getEncoded());
            return new Keyring(
                    Base64.getEncoder().encodeToString(pair.getPrivate().getEncoded()),
                    List.of("-----BEGIN PUBLIC KEY-----\n" + body + "\n-----END PUBLIC KEY-----\n"));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** This signing key, with the public keys of both rings. */
    public Keyring succeeding(Keyring earlier) {
        return new Keyring(
                privateKey,
                Stream.concat(publicKeys.stream(), earlier.publicKeys.stream())
                        .distinct()
                        .collect(Collectors.toUnmodifiableList()));
    }

    public String pem() {
        return String.join("", publicKeys);
    }

    /** Returns the DSSE envelope, as one line of JSON. */
    public String sign(Statement statement) {
        return Dsse.seal(statement, bytes -> {
            try {
                var signer = Signature.getInstance(Dsse.ALGORITHM);
                signer.initSign(KeyFactory.getInstance("EC")
                        .generatePrivate(
                                new PKCS8EncodedKeySpec(Base64.getDecoder().decode(privateKey))));
                signer.update(bytes);
                return signer.sign();
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    @Override
    public String toString() {
        return "Keyring" + publicKeys;
    }
}
