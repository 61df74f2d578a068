package dev.paddock.operator.api;

import static dev.paddock.core.Reason.MANIFEST_NOT_FOUND;
import static dev.paddock.core.Reason.NOT_FOUND;
import static dev.paddock.core.Reason.RATE_LIMITED;
import static dev.paddock.core.Reason.STORAGE_FULL;
import static dev.paddock.core.Reason.TOO_LARGE;

import dev.paddock.core.Reason;
import dev.paddock.core.RefusedException;
import dev.paddock.operator.kube.Clients;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.Response.Status;
import java.io.IOException;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Gives every failure the form of a {@link Problem}. */
public final class Problems {
    private static final Logger LOG = Logger.getLogger(Problems.class);

    @ServerExceptionMapper
    Response unrouted(WebApplicationException e) {
        return Problem.response(e.getResponse().getStatusInfo(), "see /v1/openapi for what this API offers", null);
    }

    @ServerExceptionMapper
    Response refused(RefusedException e) {
        Reason reason = e.refusal().reason();
        Status status = switch (reason) {
            case NOT_FOUND, MANIFEST_NOT_FOUND -> Status.NOT_FOUND;
            case TOO_LARGE -> Status.REQUEST_ENTITY_TOO_LARGE;
            case RATE_LIMITED -> Status.TOO_MANY_REQUESTS;
            case STORAGE_FULL -> Status.REQUEST_ENTITY_TOO_LARGE;
            default -> reason.isWaiting() || reason.isRejection() ? Status.CONFLICT : Status.BAD_REQUEST;
        };
        return Problem.response(status, e.refusal().message(), reason);
    }

    @ServerExceptionMapper
    Response kubernetes(KubernetesClientException e) {
        return switch (e.getCode()) {
            case 400, 422 -> Problem.response(Status.BAD_REQUEST, Clients.cause(e), Reason.INVALID_REQUEST);
            case 403, 409, 413 -> Problem.response(Status.fromStatusCode(e.getCode()), Clients.cause(e), null);
            default -> Problem.response(Status.SERVICE_UNAVAILABLE, Clients.cause(e), null);
        };
    }

    @ServerExceptionMapper
    Response brokenOff(IOException e) {
        return Problem.response(Status.BAD_REQUEST, "the transfer broke off: " + e.getMessage(), null);
    }

    @ServerExceptionMapper
    Response fault(RuntimeException e) {
        LOG.error("a request met a fault", e);
        return Problem.response(Status.INTERNAL_SERVER_ERROR, "the operator met a fault, which is in its log", null);
    }
}
