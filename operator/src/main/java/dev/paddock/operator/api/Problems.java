package dev.paddock.operator.api;

import static dev.paddock.core.Reason.NOT_FOUND;

import dev.paddock.core.RefusedException;
import dev.paddock.operator.kube.Clients;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Gives every failure the form of a {@link Problem}. */
public final class Problems {
    @ServerExceptionMapper
    Response unrouted(WebApplicationException e) {
        return Problem.response(e.getResponse().getStatusInfo(), "see /v1/openapi for what this API offers");
    }

    @ServerExceptionMapper
    Response refused(RefusedException e) {
        return Problem.response(
                e.refusal().reason() == NOT_FOUND ? Response.Status.NOT_FOUND : Response.Status.BAD_REQUEST,
                e.refusal().message());
    }

    @ServerExceptionMapper
    Response kubernetes(KubernetesClientException e) {
        return Problem.response(Response.Status.SERVICE_UNAVAILABLE, Clients.cause(e));
    }
}
