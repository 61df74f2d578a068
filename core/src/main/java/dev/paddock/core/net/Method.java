package dev.paddock.core.net;

import dev.paddock.core.Names;
import java.util.EnumSet;
import java.util.Set;

/** The HTTP methods that a request may have. */
public enum Method {
    GET,
    HEAD,
    POST,
    PUT,
    PATCH,
    DELETE,
    OPTIONS,
    /** A child's tunnel. No operation can name it. */
    CONNECT;

    public static Method parse(String text) {
        Set<Method> named = EnumSet.range(GET, OPTIONS);
        return named.stream()
                .filter(method -> method.name().equalsIgnoreCase(text))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("it must be one of " + Names.listed(named)));
    }

    /** A write needs approval by default, and is never sent twice. */
    public boolean writes() {
        return this != GET && this != HEAD;
    }
}
