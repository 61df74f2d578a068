package dev.paddock.cli.api;

import java.io.IOException;

/** The API's refusal of a request, in its own words. */
public final class ApiException extends IOException {
    private static final long serialVersionUID = 1L;

    private final int code;

    ApiException(int code, String message) {
        super(message);
        this.code = code;
    }

    /** The HTTP status. */
    public int code() {
        return code;
    }
}
