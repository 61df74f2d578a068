package dev.paddock.core.net;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** What the headers of a request may be. Names are kept in lower case. */
public final class Headers {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9!#$%&'*+.^_`|~-]{1,128}");
    private static final Pattern VALUE = Pattern.compile("[\\t\\x20-\\x7e]{0,16384}");
    private static final Set<String> OF_THE_CONNECTION = Set.of(
            "connection",
            "content-length",
            "expect",
            "host",
            "keep-alive",
            "proxy-authenticate",
            "proxy-authorization",
            "proxy-connection",
            "te",
            "trailer",
            "transfer-encoding",
            "upgrade");

    private Headers() {}

    public static String name(String text) {
        if (!NAME.matcher(text).matches()) {
            throw new IllegalArgumentException("a header's name is letters, digits and hyphens");
        }
        if (ofTheConnection(text)) {
            throw new IllegalArgumentException("the gateway sets that header itself");
        }
        return text.toLowerCase(Locale.ROOT);
    }

    public static boolean isValue(String text) {
        return VALUE.matcher(text).matches();
    }

    public static String value(String text) {
        if (!isValue(text)) {
            throw new IllegalArgumentException("a header's value is one line of ASCII, of at most 16 KiB");
        }
        return text.strip();
    }

    /** Whether the header describes one connection, so that a proxy doesn't pass it on. */
    public static boolean ofTheConnection(String name) {
        return OF_THE_CONNECTION.contains(name.toLowerCase(Locale.ROOT));
    }
}
