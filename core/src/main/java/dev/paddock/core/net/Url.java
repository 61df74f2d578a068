package dev.paddock.core.net;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An HTTP URL in one spelling. What is checked is this value, and what is sent is built from it.
 *
 * @param query without its question mark, and empty when there is none
 */
public record Url(boolean secure, Endpoint endpoint, String path, String query) {
    static final int MAX_LENGTH = 16 * 1024;

    private static final Pattern PARTS = Pattern.compile("(?is)(https?)://([^/?#]*)([^?#]*)(?:\\?([^#]*))?(?:#.*)?");
    private static final String PATH_SIGNS = "!$&'()*+,;=:@/";

    public static Url parse(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("a URL has at most " + MAX_LENGTH + " characters");
        }
        Matcher parts = PARTS.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("a URL begins with https:// or http://");
        }
        boolean secure = parts.group(1).equalsIgnoreCase("https");
        return new Url(
                secure,
                Endpoint.parse(parts.group(2), defaultPort(secure)),
                withoutDots(Percent.normalise(parts.group(3), PATH_SIGNS)),
                parts.group(4) == null ? "" : Percent.normalise(parts.group(4), PATH_SIGNS + "?"));
    }

    /** This URL with a tool's path added to its own, and more of a query. */
    public Url beneath(ToolPath more, String moreQuery) {
        String base = path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
        return new Url(secure, endpoint, more.isRoot() ? path : base + more, Query.join(query, moreQuery));
    }

    /** The path and query, as a request line has them. */
    public String target() {
        return query.isEmpty() ? path : path + "?" + query;
    }

    public String scheme() {
        return secure ? "https" : "http";
    }

    /** As a Host header has it. */
    public String authority() {
        return endpoint.port() == defaultPort(secure) ? endpoint.host().toString() : endpoint.toString();
    }

    @JsonValue
    @Override
    public String toString() {
        return scheme() + "://" + authority() + target();
    }

    private static int defaultPort(boolean secure) {
        return secure ? 443 : 80;
    }

    private static String withoutDots(String path) {
        List<String> given = List.of(path.split("/", -1));
        var segments = new ArrayList<String>();
        for (String segment : given.subList(1, given.size())) {
            if (segment.equals("..") && !segments.isEmpty()) {
                segments.removeLast();
            } else if (!isDots(segment)) {
                segments.add(segment);
            }
        }
        if (isDots(given.getLast())) {
            segments.add("");
        }
        // A request line can't begin its path with two slashes, which would read as a host.
        return "/"
                + String.join("/", segments.stream().dropWhile(String::isEmpty).toList());
    }

    static boolean isDots(String segment) {
        return segment.equals(".") || segment.equals("..");
    }
}
