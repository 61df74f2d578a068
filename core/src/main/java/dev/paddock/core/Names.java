package dev.paddock.core;

import java.util.Arrays;
import java.util.Collection;
import java.util.stream.Collectors;

/** Reads and lists enum constants by the names that users write, which are their {@code toString}. */
public final class Names {
    private Names() {}

    public static <E extends Enum<E>> E parse(Class<E> type, String text) {
        var constants = Arrays.asList(type.getEnumConstants());
        return constants.stream()
                .filter(constant -> constant.toString().equals(text))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("it must be one of " + listed(constants)));
    }

    public static String listed(Collection<?> values) {
        return values.isEmpty() ? "none" : values.stream().map(Object::toString).collect(Collectors.joining(", "));
    }
}
