package dev.paddock.operator.api;

import dev.paddock.operator.ledger.Listings;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jspecify.annotations.Nullable;

/** Lists runs across Orgs. */
@Path("/v1/runs")
@RunOnVirtualThread
@Produces(MediaType.APPLICATION_JSON)
public final class AllRunsApi {
    private final Access access;
    private final Listings listings;
    private final RunList list;

    AllRunsApi(Access access, Listings listings, RunList list) {
        this.access = access;
        this.listings = listings;
        this.list = list;
    }

    @GET
    @Operation(summary = "List the runs of every Org in which the caller may list them")
    @APIResponse(
            responseCode = "200",
            description = "Newest first.",
            content = @Content(schema = @Schema(ref = "Page")))
    public byte[] allRuns(
            @Context RoutingContext http,
            @QueryParam("runnerHash") @Nullable String runnerHash,
            @QueryParam("since") @Nullable String since,
            @QueryParam("after") @Nullable String after,
            @QueryParam("limit") @Nullable String limit) {
        Caller caller = access.caller(http);
        boolean everywhere = caller.may(Right.of("list", "sandboxruns", "", ""));
        List<String> orgs = listings.orgs().stream()
                .filter(org -> everywhere
                        || access.namespace(org)
                                .filter(namespace -> caller.may(Right.of("list", "sandboxruns", namespace, "")))
                                .isPresent())
                .toList();
        return list.page(orgs, runnerHash, since, after, limit);
    }
}
