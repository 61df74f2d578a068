package dev.paddock.operator.api;

import dev.paddock.core.Json;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;

/** An answer that is an error, in the form of RFC 9457. */
final class Problem extends WebApplicationException {
    private static final long serialVersionUID = 1L;

    Problem(Response.Status status, String detail) {
        super(response(status, detail));
    }

    static Response response(Response.StatusType status, String detail) {
        return Response.status(status)
                .type("application/problem+json")
                .header("WWW-Authenticate", status.getStatusCode() == 401 ? "Bearer" : null)
                .entity(Json.bytes(Json.object()
                        .put("type", "about:blank")
                        .put("title", status.getReasonPhrase())
                        .put("status", status.getStatusCode())
                        .put("detail", detail)))
                .build();
    }
}
