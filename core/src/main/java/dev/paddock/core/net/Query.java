package dev.paddock.core.net;

import java.util.Arrays;
import java.util.stream.Collectors;

/** The query of a tool's request, in one spelling: names and values are escaped in full, and keep their order. */
public final class Query {
    private Query() {}

    public static String parse(String text) {
        if (text.length() > Url.MAX_LENGTH) {
            throw new IllegalArgumentException("a query has at most " + Url.MAX_LENGTH + " characters");
        }
        return Arrays.stream((text.startsWith("?") ? text.substring(1) : text).split("&"))
                .filter(pair -> !pair.isEmpty())
                .map(pair -> Arrays.stream(pair.split("=", 2))
                        .map(part -> Percent.encode(Percent.decode(part.replace('+', ' ')), ""))
                        .collect(Collectors.joining("=")))
                .collect(Collectors.joining("&"));
    }

    public static String pair(String name, String value) {
        return Percent.encode(name) + "=" + Percent.encode(value);
    }

    public static String join(String first, String second) {
        return first.isEmpty() || second.isEmpty() ? first + second : first + "&" + second;
    }
}
