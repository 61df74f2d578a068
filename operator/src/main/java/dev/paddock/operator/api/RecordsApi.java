package dev.paddock.operator.api;

import dev.paddock.operator.ledger.Ledger;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jspecify.annotations.Nullable;

/** Reads runs' records, which outlive the SandboxRun. */
@Path("/v1/orgs/{org}/runs")
@RunOnVirtualThread
public final class RecordsApi {
    private final Access access;
    private final RunLookup lookup;
    private final Ledger ledger;
    private final RunList list;

    RecordsApi(Access access, RunLookup lookup, Ledger ledger, RunList list) {
        this.list = list;
        this.access = access;
        this.lookup = lookup;
        this.ledger = ledger;
    }

    @GET
    @Produces(MediaType.APPLICATION_JSON)
    @Operation(summary = "List an Org's runs")
    @APIResponse(
            responseCode = "200",
            description = "Newest first.",
            content = @Content(schema = @Schema(ref = "Page")))
    public byte[] runs(
            @Context RoutingContext http,
            @PathParam("org") String org,
            @QueryParam("runnerHash") @Nullable String runnerHash,
            @QueryParam("since") @Nullable String since,
            @QueryParam("after") @Nullable String after,
            @QueryParam("limit") @Nullable String limit) {
        access.enter(http, org, "list", "sandboxruns", "");
        return list.page(List.of(org), runnerHash, since, after, limit);
    }

    @GET
    @Path("{run}/events")
    @Produces({MediaType.APPLICATION_JSON, MediaType.WILDCARD})
    @Operation(
            summary = "Read a run's events",
            description = "With follow=true or Accept: text/event-stream, a stream that Last-Event-ID resumes.")
    @APIResponse(
            responseCode = "200",
            description = "Its entries in the ledger, in order.",
            content = {
                @Content(mediaType = MediaType.APPLICATION_JSON, schema = @Schema(ref = "Page")),
                @Content(mediaType = MediaType.SERVER_SENT_EVENTS)
            })
    public Response events(
            @Context RoutingContext http,
            @PathParam("org") String org,
            @PathParam("run") String run,
            @QueryParam("after") @Nullable String after,
            @QueryParam("limit") @Nullable String limit,
            @QueryParam("follow") @Nullable String follow,
            @HeaderParam("Last-Event-ID") @Nullable String lastEventId) {
        Visit visit = access.enter(http, org, "get", "sandboxruns", run);
        FoundRun found = lookup.get(visit, run);
        long start = Query.after(lastEventId == null ? after : lastEventId);
        int size = Query.limit(limit);
        boolean stream = Query.flag("follow", follow)
                || String.valueOf(http.request().getHeader("Accept")).contains(MediaType.SERVER_SENT_EVENTS);
        StreamingOutput body = out -> {
            var events = new EventStream(ledger, found.id(), out);
            if (stream) {
                events.follow(start, visit, found, lookup, () -> access.stillAllows(visit, "get", "sandboxruns", run));
            } else {
                events.page(start, size);
            }
        };
        return Response.ok(body, stream ? MediaType.SERVER_SENT_EVENTS : MediaType.APPLICATION_JSON)
                .header("Cache-Control", "no-store")
                .header("X-Accel-Buffering", "no")
                .build();
    }

    @GET
    @Path("{run}/artifacts")
    @Produces(MediaType.APPLICATION_JSON)
    @Operation(summary = "List a run's artifacts")
    @APIResponse(
            responseCode = "200",
            description = "Every version of each, oldest first.",
            content = @Content(schema = @Schema(ref = "Page")))
    public byte[] artifacts(
            @Context RoutingContext http,
            @PathParam("org") String org,
            @PathParam("run") String run,
            @QueryParam("after") @Nullable String after,
            @QueryParam("limit") @Nullable String limit) {
        FoundRun found = lookup.get(access.enter(http, org, "get", "sandboxruns", run), run);
        int size = Query.limit(limit);
        var rows = List.copyOf(
                ledger.artifacts(found.id(), Query.after(after), size + 1).entrySet());
        return Pages.of(rows, size, Map.Entry::getValue, Map.Entry::getKey);
    }
}
