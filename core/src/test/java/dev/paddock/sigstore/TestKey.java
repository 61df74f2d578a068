package dev.paddock.sigstore;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Signature;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/** A fresh key pair that signs as cosign does. */
public record TestKey(KeyPair pair, String signatureAlgorithm) {
    public static TestKey ecdsa() {
        return of("EC", 256, "SHA256withECDSA");
    }

    public static TestKey of(String algorithm, int bits, String signatureAlgorithm) {
        try {
            var generator = KeyPairGenerator.getInstance(algorithm);
            generator.initialize(bits);
            return new TestKey(generator.generateKeyPair(), signatureAlgorithm);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public byte[] sign(byte[] message) {
        try {
            var signer = Signature.getInstance(signatureAlgorithm);
            signer.initSign(pair.getPrivate());
            signer.update(message);
            return signer.sign();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public String signBase64(byte[] message) {
        return base64(sign(message));
    }

    public byte[] publicDer() {
        return pair.getPublic().getEncoded();
    }

    public String publicPem() {
        return pem("PUBLIC KEY", publicDer());
    }

    public static String pem(String label, byte[] der) {
        String lines = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        return "-----BEGIN " + label + "-----\n" + lines + "\n-----END " + label + "-----\n";
    }

    public static byte[] sha256(byte[]... parts) {
        try {
            var hasher = MessageDigest.getInstance("SHA-256");
            List.of(parts).forEach(hasher::update);
            return hasher.digest();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String hex(byte[] bytes) {
        return HexFormat.of().formatHex(bytes);
    }

    public static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
