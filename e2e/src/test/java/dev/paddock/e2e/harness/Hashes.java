package dev.paddock.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.HexFormat;

/** Hashes as Paddock writes them, computed without it. */
public final class Hashes {

    private Hashes() {}

    public static String of(byte[] bytes) {
        return "sha256:"
                + HexFormat.of()
                        .formatHex(Unchecked.call(() -> MessageDigest.getInstance("SHA-256"))
                                .digest(bytes));
    }

    public static String of(String text) {
        return of(text.getBytes(UTF_8));
    }
}
