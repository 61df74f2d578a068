package dev.paddock.core.net;

import static dev.paddock.core.Reason.TOOL_NOT_ALLOWED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.paddock.core.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A path beneath a tool's URL, in one spelling, so that rules, limits and the upstream agree on it. What servers read in
 * different ways is refused, since the request carries a credential.
 */
public record ToolPath(List<String> segments, boolean finalSlash) {
    /** A semicolon is escaped, since some servers drop what follows it before they route. */
    private static final String SIGNS = "!$&'()*+,=:@";

    private static final Pattern AMBIGUOUS = Pattern.compile("[/\\\\\\x00-\\x1f\\x7f]|%[0-9a-fA-F]{2}|^\\.\\.?;");
    private static final Pattern URL = Pattern.compile("(?i)^https?://");

    public static ToolPath parse(String text) {
        if (text.length() > Url.MAX_LENGTH) {
            throw new IllegalArgumentException("a path has at most " + Url.MAX_LENGTH + " characters");
        }
        if (URL.matcher(text).find()) {
            throw new IllegalArgumentException("give a path beneath the tool's URL, such as /invoices");
        }
        var segments = new ArrayList<String>();
        String last = "";
        for (String given : text.split("/", -1)) {
            byte[] decoded = Percent.decode(given);
            if (AMBIGUOUS.matcher(new String(decoded, ISO_8859_1)).find()) {
                throw new IllegalArgumentException("servers disagree on what a backslash, an escaped slash, a control"
                        + " character, \"..;\" or an escape within an escape means");
            }
            last = Percent.encode(decoded, SIGNS);
            if (last.equals("..") && segments.isEmpty()) {
                throw TOOL_NOT_ALLOWED
                        .because("the path %s leaves the tool's URL; give one beneath it".formatted(Text.quoted(text)))
                        .exception();
            } else if (last.equals("..")) {
                segments.removeLast();
            } else if (!last.isEmpty() && !last.equals(".")) {
                segments.add(last);
            }
        }
        return new ToolPath(List.copyOf(segments), !segments.isEmpty() && (last.isEmpty() || Url.isDots(last)));
    }

    public boolean isRoot() {
        return segments.isEmpty();
    }

    /** Whether this is {@code limit} or lies beneath it. A segment {@code *} of the limit stands for any one. */
    public boolean within(ToolPath limit) {
        if (segments.size() < limit.segments.size()) {
            return false;
        }
        for (int i = 0; i < limit.segments.size(); i++) {
            if (!limit.segments.get(i).equals("*") && !limit.segments.get(i).equals(segments.get(i))) {
                return false;
            }
        }
        return true;
    }

    @JsonValue
    @Override
    public String toString() {
        return "/" + String.join("/", segments) + (finalSlash ? "/" : "");
    }
}
