package dev.paddock.core.signature;

import java.util.Objects;
import java.util.stream.Collectors;

/** A signature did not verify. The message says why, in one line. */
public final class UnverifiedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnverifiedException(String why) {
        super(why);
    }

    UnverifiedException(String what, Exception cause) {
        super(what + ": " + describe(cause), cause);
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new UnverifiedException(otherwise);
        }
    }

    /** What a library found wrong, in one line. */
    static String describe(Throwable e) {
        return e.getCause() != null
                ? describe(e.getCause())
                : Objects.requireNonNullElse(e.getMessage(), e.getClass().getSimpleName())
                        .lines()
                        .collect(Collectors.joining(" "));
    }

    String why() {
        return String.valueOf(getMessage());
    }
}
