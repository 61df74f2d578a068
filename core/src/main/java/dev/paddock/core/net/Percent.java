package dev.paddock.core.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.HexFormat;

/** Percent-encoding, over bytes so that what isn't UTF-8 survives it. */
public final class Percent {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private Percent() {}

    /** Escapes everything but letters, digits and {@code -._~}. */
    public static String encode(String text) {
        return encode(bytes(text), "");
    }

    static String encode(byte[] bytes, String kept) {
        var encoded = new StringBuilder();
        for (byte b : bytes) {
            append(encoded, b, kept);
        }
        return encoded.toString();
    }

    /** A percent sign that begins no escape stands for itself. */
    static byte[] decode(String text) {
        byte[] bytes = bytes(text);
        var decoded = new ByteArrayOutputStream();
        for (int i = 0; i < bytes.length; ) {
            int escaped = escapeAt(bytes, i);
            decoded.write(escaped < 0 ? bytes[i] : escaped);
            i += escaped < 0 ? 1 : 3;
        }
        return decoded.toByteArray();
    }

    /** Changes only what RFC 3986 says makes no difference, and escapes what can't stand in a URL. */
    static String normalise(String text, String kept) {
        byte[] bytes = bytes(text);
        var normal = new StringBuilder();
        for (int i = 0; i < bytes.length; ) {
            int escaped = escapeAt(bytes, i);
            append(normal, escaped < 0 ? bytes[i] : (byte) escaped, escaped < 0 ? kept : "");
            i += escaped < 0 ? 1 : 3;
        }
        return normal.toString();
    }

    private static int escapeAt(byte[] bytes, int i) {
        return bytes[i] == '%'
                        && i + 2 < bytes.length
                        && HexFormat.isHexDigit(bytes[i + 1])
                        && HexFormat.isHexDigit(bytes[i + 2])
                ? HexFormat.fromHexDigit(bytes[i + 1]) * 16 + HexFormat.fromHexDigit(bytes[i + 2])
                : -1;
    }

    private static void append(StringBuilder text, byte b, String kept) {
        if (b > 0 && (Character.isLetterOrDigit(b) || "-._~".indexOf(b) >= 0 || kept.indexOf(b) >= 0)) {
            text.append((char) b);
        } else {
            text.append('%').append(HEX.toHexDigits(b));
        }
    }

    private static byte[] bytes(String text) {
        if (!UTF_8.newEncoder().canEncode(text)) {
            throw new IllegalArgumentException("it holds half a character");
        }
        return text.getBytes(UTF_8);
    }
}
