package dev.paddock.operator.api;

import static dev.paddock.core.Reason.NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.operator.ledger.Receipts;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;

/** A finished run's receipt. */
@Path("/v1/orgs/{org}/runs")
@RunOnVirtualThread
public final class ReceiptsApi {
    private final Access access;
    private final RunLookup lookup;
    private final Receipts receipts;

    ReceiptsApi(Access access, RunLookup lookup, Receipts receipts) {
        this.access = access;
        this.lookup = lookup;
        this.receipts = receipts;
    }

    @GET
    @Path("{run}/receipt")
    @Produces(MediaType.APPLICATION_JSON)
    @Operation(summary = "Read a finished run's receipt")
    @APIResponse(responseCode = "200", description = "An in-toto statement in a DSSE envelope.")
    public byte[] receipt(@Context RoutingContext http, @PathParam("org") String org, @PathParam("run") String run) {
        FoundRun found = lookup.get(access.enter(http, org, "get", "sandboxruns", run), run);
        return lookup.record(found)
                .flatMap(record -> receipts.of(org, record.request().id()))
                .orElseThrow(() -> found.live().isPresent()
                        ? new Problem(
                                Response.Status.CONFLICT,
                                "run %s gets its receipt when it has finished".formatted(found.name()))
                        : NOT_FOUND
                                .because("run %s is not in the ledger: it was never recorded, or has been removed"
                                        .formatted(found.name()))
                                .exception())
                .getBytes(UTF_8);
    }
}
