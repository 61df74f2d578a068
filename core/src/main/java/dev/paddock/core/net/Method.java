package dev.paddock.core.net;

import dev.paddock.core.Names;
import java.util.Locale;

/** The HTTP methods that a request may have. */
public enum Method {
    GET,
    HEAD,
    POST,
    PUT,
    PATCH,
    DELETE,
    OPTIONS;

    public static Method parse(String text) {
        return Names.parse(Method.class, text.toUpperCase(Locale.ROOT));
    }

    /** A write needs approval by default, and is never sent twice. */
    public boolean writes() {
        return this != GET && this != HEAD;
    }
}
