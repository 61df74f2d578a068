package dev.paddock.core.receipt;

import com.fasterxml.jackson.databind.JsonNode;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;

/** The keys that an auditor trusts. */
public final class PublicKeys {
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN PUBLIC KEY-----([^-]*+)-----END PUBLIC KEY-----");

    private final List<PublicKey> keys;

    private PublicKeys(List<PublicKey> keys) {
        this.keys = keys;
    }

    /** Reads one or more PEM blocks. */
    public static PublicKeys parse(String pem) {
        List<PublicKey> keys =
                BLOCK.matcher(pem).results().map(block -> key(block.group(1))).toList();
        if (keys.isEmpty()) {
            throw new IllegalArgumentException("it holds no PEM public key; \"paddock keys\" prints them");
        }
        return new PublicKeys(keys);
    }

    /** The statement in an envelope that one of the keys has signed. */
    public Statement open(JsonNode envelope) {
        return Dsse.open(
                envelope, (bytes, signature) -> keys.stream().anyMatch(key -> verifies(key, bytes, signature)));
    }

    private static PublicKey key(String base64) {
        try {
            return KeyFactory.getInstance("EC")
                    .generatePublic(new X509EncodedKeySpec(Base64.getDecoder().decode(base64.replaceAll("\\s", ""))));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IllegalArgumentException("one of its keys is damaged, or is not an ECDSA key", e);
        }
    }

    private static boolean verifies(PublicKey key, byte[] bytes, byte[] signature) {
        try {
            var verifier = Signature.getInstance(Dsse.ALGORITHM);
            verifier.initVerify(key);
            verifier.update(bytes);
            return verifier.verify(signature);
        } catch (GeneralSecurityException _) {
            return false;
        }
    }
}
