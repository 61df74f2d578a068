package dev.paddock.operator.api;

import jakarta.ws.rs.core.Response;
import java.util.function.Predicate;

/** Who made a request. */
public final class Caller {
    private final String username;
    private final Predicate<Right> authorizer;

    Caller(String username, Predicate<Right> authorizer) {
        this.username = username;
        this.authorizer = authorizer;
    }

    public String username() {
        return username;
    }

    public boolean may(Right right) {
        // Most rights name no object, and that answer serves for every run.
        return authorizer.test(right.unnamed()) || (!right.name().isEmpty() && authorizer.test(right));
    }

    /** Refuses with 403 unless the caller has the right. */
    public void demand(Right right) {
        if (!may(right)) {
            throw new Problem(
                    Response.Status.FORBIDDEN,
                    "%s may not %s%s"
                            .formatted(username, right, right.namespace().isEmpty() ? "" : " in " + right.namespace()));
        }
    }
}
