package dev.paddock.core;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/** Makes other people's text fit to show. */
public final class Text {
    private Text() {}

    /** A value inside a message: quoted, short, and unable to drive a terminal. */
    public static String quoted(String value) {
        return '"' + printable(shortened(value, 200)) + '"';
    }

    /** Spells out control and formatting characters, line breaks included. */
    public static String printable(String text) {
        var shown = new StringBuilder();
        text.codePoints().forEach(c -> {
            switch (Character.getType(c)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR,
                        Character.SURROGATE ->
                    Character.toString(c).chars().forEach(unit -> shown.append("\\u%04x".formatted(unit)));
                default -> shown.appendCodePoint(c);
            }
        });
        return shown.toString();
    }

    /** At most {@code maxBytes} of UTF-8, ending in an ellipsis when something was cut. */
    public static String shortened(String text, int maxBytes) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        if (bytes.length <= maxBytes) {
            return text;
        }
        int end = maxBytes - 3;
        while (end > 0 && (bytes[end] & 0xC0) == 0x80) {
            end--;
        }
        return end < 0 ? "" : new String(bytes, 0, end, StandardCharsets.UTF_8) + "…";
    }

    /** The bytes as text, if they are UTF-8. */
    public static Optional<String> utf8(byte[] bytes) {
        try {
            return Optional.of(StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString());
        } catch (CharacterCodingException _) {
            return Optional.empty();
        }
    }
}
