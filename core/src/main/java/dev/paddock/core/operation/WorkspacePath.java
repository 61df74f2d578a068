package dev.paddock.core.operation;

import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.PATH_OUTSIDE_WORKSPACE;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.paddock.core.Text;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/**
 * A path beneath the workspace, in one spelling, so that rules and records agree on it. The shell resolves it again in
 * the kernel, where links are judged.
 */
public record WorkspacePath(List<String> segments) {
    public static final WorkspacePath ROOT = new WorkspacePath(List.of());

    private static final int MAX_BYTES = 4000;
    private static final int MAX_SEGMENT_BYTES = 255;

    public static WorkspacePath parse(String text) {
        if (text.isEmpty()
                || text.indexOf('\0') >= 0
                || !StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
            throw INVALID_REQUEST
                    .because("the path %s is empty, or holds a NUL or half a character".formatted(Text.quoted(text)))
                    .exception();
        }
        List<String> segments = Arrays.stream(text.split("/"))
                .filter(segment -> !segment.isEmpty() && !segment.equals("."))
                .toList();
        if (length(text) > MAX_BYTES || segments.stream().anyMatch(s -> length(s) > MAX_SEGMENT_BYTES)) {
            throw INVALID_REQUEST
                    .because("the path %s is too long; the limits are %d bytes, and %d for each name in it"
                            .formatted(Text.quoted(text), MAX_BYTES, MAX_SEGMENT_BYTES))
                    .exception();
        }
        boolean absolute = text.startsWith("/");
        if (segments.contains("..")
                || (absolute && (segments.isEmpty() || !segments.getFirst().equals("workspace")))) {
            throw PATH_OUTSIDE_WORKSPACE
                    .because("the path %s leaves the workspace; give one beneath /workspace, without \"..\""
                            .formatted(Text.quoted(text)))
                    .exception();
        }
        return new WorkspacePath(absolute ? segments.subList(1, segments.size()) : segments);
    }

    /** The first name in the path, or an empty string for the workspace itself. */
    public String top() {
        return segments.isEmpty() ? "" : segments.getFirst();
    }

    /** Whether this is {@code other}, or lies beneath it. */
    public boolean startsWith(WorkspacePath other) {
        return segments.size() >= other.segments.size()
                && segments.subList(0, other.segments.size()).equals(other.segments);
    }

    @JsonValue
    @Override
    public String toString() {
        return segments.isEmpty() ? "." : String.join("/", segments);
    }

    private static int length(String text) {
        return text.getBytes(StandardCharsets.UTF_8).length;
    }
}
