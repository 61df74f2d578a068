package dev.paddock.core.signature;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The hash functions that cosign signs with, named as in a Sigstore bundle. */
enum Hash {
    SHA2_256("SHA-256", "3031300d060960864801650304020105000420"),
    SHA2_384("SHA-384", "3041300d060960864801650304020205000430"),
    SHA2_512("SHA-512", "3051300d060960864801650304020305000440");

    private final String algorithm;
    private final String digestInfo;

    Hash(String algorithm, String digestInfo) {
        this.algorithm = algorithm;
        this.digestInfo = digestInfo;
    }

    MessageDigest hasher() {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    byte[] of(byte[] bytes) {
        return hasher().digest(bytes);
    }

    /** What an RSA signature puts in front of the digest (RFC 8017, section 9.2). */
    byte[] rsaPrefix() {
        return HexFormat.of().parseHex(digestInfo);
    }
}
