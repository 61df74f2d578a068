package dev.paddock.operator.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.Text;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import org.jspecify.annotations.Nullable;

/** An answer that is an error, in the form of RFC 9457. */
public final class Problem extends WebApplicationException {
    private static final long serialVersionUID = 1L;

    private final String detail;

    public Problem(Response.Status status, String detail) {
        super(response(status, detail, null));
        this.detail = detail;
    }

    public String detail() {
        return detail;
    }

    static Response response(Response.StatusType status, String detail, @Nullable Reason reason) {
        int code = status.getStatusCode();
        ObjectNode problem = Json.object()
                .put("type", "about:blank")
                .put("title", status.getReasonPhrase())
                .put("status", code)
                .put("detail", Text.shortened(detail, 2000));
        return Response.status(status)
                .type("application/problem+json")
                .header("WWW-Authenticate", code == 401 ? "Bearer" : null)
                .header("Retry-After", code == 429 || code == 503 ? 1 : null)
                .entity(Json.bytes(reason == null ? problem : problem.put("reason", reason.toString())))
                .build();
    }
}
