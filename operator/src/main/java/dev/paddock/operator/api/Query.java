package dev.paddock.operator.api;

import static dev.paddock.core.Reason.INVALID_REQUEST;

import dev.paddock.core.Fields;
import dev.paddock.core.Text;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads query parameters strictly, and refuses a bad one by its name. */
public final class Query {
    private static final int MAX_PAGE = 1000;
    private static final long MAX_WAIT_SECONDS = 86_400;

    private Query() {}

    public static long number(String name, String text, long min, long max) {
        if (!text.matches("[0-9]{1,16}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
            throw INVALID_REQUEST
                    .because("%s must be a whole number from %d to %d".formatted(name, min, max))
                    .exception();
        }
        return Long.parseLong(text);
    }

    public static boolean flag(String name, @Nullable String text) {
        if (text != null && !text.equals("true") && !text.equals("false")) {
            throw INVALID_REQUEST.because(name + " must be true or false").exception();
        }
        return "true".equals(text);
    }

    /** Through a parser that throws {@link IllegalArgumentException}. */
    public static <T> T parsed(String name, String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw INVALID_REQUEST
                    .because("%s can't be %s: %s".formatted(name, Text.quoted(text), e.getMessage()))
                    .exception();
        }
    }

    static int limit(@Nullable String text) {
        return text == null ? MAX_PAGE : (int) number("limit", text, 1, MAX_PAGE);
    }

    static long after(@Nullable String text) {
        return text == null ? 0 : number("after", text, 0, Fields.MAX_INTEGER);
    }

    static Duration timeout(@Nullable String text) {
        return Duration.ofSeconds(text == null ? MAX_WAIT_SECONDS : number("timeout", text, 0, MAX_WAIT_SECONDS));
    }
}
