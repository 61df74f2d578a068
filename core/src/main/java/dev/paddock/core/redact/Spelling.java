package dev.paddock.core.redact;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.paddock.core.net.Percent;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** One way to write a credential. It is found with any of its bytes escaped for a URL, JSON or HTML, and across lines. */
final class Spelling {
    static final int NO_MATCH = -1;

    /** The bytes at which the input may depart from the spelling. */
    static final String DEPARTURES = "%\\&+\r\n";

    /** Shorter fragments of base64 would turn up in any text. */
    private static final int MIN_FRAGMENT = 6;

    /** The longest escape, which is an HTML reference, and an escaped CRLF before it. */
    private static final int MAX_BYTES_PER_BYTE = 14;

    private static final List<String> NAMED = List.of(
            "&&amp;",
            "<&lt;",
            ">&gt;",
            "\"&quot;",
            "'&apos;",
            " +",
            "/\\/",
            "\"\\\"",
            "'\\'",
            "\\\\\\",
            "\n\\n",
            "\r\\r",
            "\t\\t");
    private static final List<String> LINE_BREAKS = List.of("\r\n", "\n", "\\r\\n", "\\n");

    private final byte[] bytes;

    private Spelling(String text) {
        bytes = text.getBytes(UTF_8);
    }

    static List<Spelling> of(String credential) {
        byte[] plain = credential.getBytes(UTF_8);
        String json = new String(JsonStringEncoder.getInstance().quoteAsString(credential));
        Set<String> encoded = new LinkedHashSet<>(List.of(
                json,
                asciiJson(json, "\\u%04x"),
                asciiJson(json, "\\u%04X"),
                Percent.encode(new String(plain, UTF_8)),
                HexFormat.of().formatHex(plain),
                HexFormat.of().withUpperCase().formatHex(plain),
                new String(credential.getBytes(UTF_16LE), UTF_8).trim()));
        for (Base64.Encoder base64 : List.of(Base64.getEncoder(), Base64.getUrlEncoder())) {
            encoded.add(base64.encodeToString(plain));
            encoded.add(base64.withoutPadding().encodeToString(plain));
            // Inside a longer text, the credential may begin at any of three offsets.
            for (int offset = 0; offset < 3; offset++) {
                byte[] shifted = new byte[offset + plain.length];
                System.arraycopy(plain, 0, shifted, offset, plain.length);
                int from = Math.ceilDiv(offset * 8, 6);
                encoded.add(base64.encodeToString(shifted).substring(from, Math.max(from, shifted.length * 8 / 6)));
            }
        }
        encoded.removeIf(text -> text.length() < MIN_FRAGMENT);
        encoded.add(credential);
        return encoded.stream().map(Spelling::new).toList();
    }

    int length() {
        return bytes.length;
    }

    int byteAt(int index) {
        return bytes[index] & 0xff;
    }

    /** How much input a match can span. */
    int reach() {
        return bytes.length * MAX_BYTES_PER_BYTE;
    }

    /** Where a match that begins at {@code from} ends. */
    int end(byte[] input, int from, int limit) {
        int exact = from + bytes.length;
        return Math.max(
                exact <= limit && Arrays.equals(input, from, exact, bytes, 0, bytes.length) ? exact : NO_MATCH,
                escapedEnd(input, from, limit));
    }

    private int escapedEnd(byte[] input, int from, int limit) {
        int at = from;
        for (int i = 0; i < bytes.length && at != NO_MATCH; i++) {
            int next = after(byteAt(i), input, at, limit);
            if (next == NO_MATCH && i > 0) {
                for (String lineBreak : LINE_BREAKS) {
                    if (holds(input, at, limit, lineBreak, 0)) {
                        next = after(byteAt(i), input, at + lineBreak.length(), limit);
                    }
                }
            }
            at = next;
        }
        return at;
    }

    /** Where {@code wanted} ends, if it stands at {@code at}, escaped or not. */
    private static int after(int wanted, byte[] input, int at, int limit) {
        if (at >= limit) {
            return NO_MATCH;
        }
        int escaped = switch (input[at]) {
            case '%' -> number(wanted, input, at + 1, limit, 16, 2);
            case '\\' ->
                holds(input, at, limit, "\\u", 0)
                        ? number(wanted, input, at + 2, limit, 16, 4)
                        : named(wanted, input, at, limit);
            case '&' ->
                holds(input, at, limit, "&#", 0)
                        ? reference(wanted, input, at + 2, limit)
                        : named(wanted, input, at, limit);
            case '+' -> named(wanted, input, at, limit);
            default -> NO_MATCH;
        };
        return escaped == NO_MATCH && (input[at] & 0xff) == wanted ? at + 1 : escaped;
    }

    private static int named(int wanted, byte[] input, int at, int limit) {
        for (String entry : NAMED) {
            if (entry.charAt(0) == wanted && holds(input, at, limit, entry, 1)) {
                return at + entry.length() - 1;
            }
        }
        return NO_MATCH;
    }

    private static int reference(int wanted, byte[] input, int at, int limit) {
        boolean hex = at < limit && (input[at] == 'x' || input[at] == 'X');
        for (int digits = 1; digits <= 5; digits++) {
            int end = number(wanted, input, hex ? at + 1 : at, limit, hex ? 16 : 10, digits);
            if (end != NO_MATCH && holds(input, end, limit, ";", 0)) {
                return end + 1;
            }
        }
        return NO_MATCH;
    }

    private static int number(int wanted, byte[] input, int at, int limit, int radix, int digits) {
        int value = 0;
        for (int i = at; i < at + digits; i++) {
            int digit = i < limit ? Character.digit(input[i], radix) : -1;
            if (digit < 0) {
                return NO_MATCH;
            }
            value = value * radix + digit;
        }
        return value == wanted ? at + digits : NO_MATCH;
    }

    private static boolean holds(byte[] input, int at, int limit, String text, int skip) {
        for (int i = skip; i < text.length(); i++) {
            if (at + i - skip >= limit || input[at + i - skip] != text.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    private static String asciiJson(String json, String escape) {
        return json.chars()
                .mapToObj(c -> c < 0x80 ? Character.toString(c) : escape.formatted(c))
                .collect(Collectors.joining());
    }
}
