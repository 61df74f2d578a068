package dev.paddock.cli.kube;

import java.io.IOException;

/** The API server's refusal of a request, in its own words. */
public final class StatusException extends IOException {
    private static final long serialVersionUID = 1L;

    private final int code;

    StatusException(int code, String message) {
        super(message);
        this.code = code;
    }

    /** The HTTP status. */
    public int code() {
        return code;
    }
}
