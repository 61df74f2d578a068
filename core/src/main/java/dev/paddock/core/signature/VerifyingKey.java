package dev.paddock.core.signature;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.X509EncodedKeySpec;
import java.util.List;

/** An ECDSA or RSA (PKCS #1 v1.5) public key. It verifies with the JDK alone. */
record VerifyingKey(PublicKey key) {
    private static final int MIN_RSA_BITS = 2048;

    VerifyingKey {
        boolean usable = key instanceof ECPublicKey
                || (key instanceof RSAPublicKey rsa && rsa.getModulus().bitLength() >= MIN_RSA_BITS);
        if (!usable) {
            throw new IllegalArgumentException("a key must be ECDSA, or RSA of at least " + MIN_RSA_BITS + " bits");
        }
    }

    static VerifyingKey parse(String text) {
        Pem pem = Pem.parse(text);
        if (!pem.label().equals("PUBLIC KEY")) {
            throw new IllegalArgumentException("it is labelled " + pem.label() + ", not PUBLIC KEY");
        }
        var encoded = new X509EncodedKeySpec(pem.der());
        for (String algorithm : List.of("EC", "RSA")) {
            try {
                return new VerifyingKey(KeyFactory.getInstance(algorithm).generatePublic(encoded));
            } catch (GeneralSecurityException _) {
                // It may be of the next algorithm.
            }
        }
        throw new IllegalArgumentException("it is damaged, or neither ECDSA nor RSA");
    }

    boolean verifies(Hash hash, byte[] digest, byte[] signature) {
        try {
            boolean rsa = key instanceof RSAPublicKey;
            var verifier = Signature.getInstance(rsa ? "NONEwithRSA" : "NONEwithECDSA");
            verifier.initVerify(key);
            if (rsa) {
                verifier.update(hash.rsaPrefix());
            }
            verifier.update(digest);
            return verifier.verify(signature);
        } catch (GeneralSecurityException _) {
            return false;
        }
    }
}
