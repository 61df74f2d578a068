package dev.paddock.operator.api;

import static dev.paddock.core.Reason.TIMEOUT;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import dev.paddock.core.operation.Envelope;
import dev.paddock.crds.RunSpec;
import dev.paddock.operator.ledger.Phase;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.UUID;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jspecify.annotations.Nullable;

/** Starts and stops runs, and sends them operations. */
@Path("/v1/orgs/{org}/runs")
@RunOnVirtualThread
@Produces(MediaType.APPLICATION_JSON)
public final class RunsApi {
    private static final String RUNS = "sandboxruns";
    private static final String TIMEOUT = "Seconds after which to answer with the state so far.";

    private final Access access;
    private final Bodies bodies;
    private final RunLookup lookup;
    private final RunRequests requests;
    private final OperationRequests operations;

    RunsApi(Access access, Bodies bodies, RunLookup lookup, RunRequests requests, OperationRequests operations) {
        this.access = access;
        this.bodies = bodies;
        this.lookup = lookup;
        this.requests = requests;
        this.operations = operations;
    }

    @POST
    @Operation(
            summary = "Create a run",
            description = "With wait=true, answers when it has ended or, if it is interactive, has its pod.")
    @RequestBody(
            content =
                    @Content(mediaType = MediaType.APPLICATION_JSON, schema = @Schema(implementation = RunSpec.class)))
    @APIResponse(responseCode = "201", description = "The run.", content = @Content(schema = @Schema(ref = "Run")))
    public Response create(
            @Context RoutingContext http,
            @PathParam("org") String org,
            @QueryParam("wait") @Nullable String wait,
            @QueryParam("timeout") @Parameter(description = TIMEOUT) @Nullable String timeout,
            InputStream body)
            throws IOException {
        Visit visit = access.enter(http, org, "create", RUNS, "");
        Duration limit = limit(wait, timeout);
        FoundRun found = requests.create(visit, bodies.read(visit, body).json());
        lookup.await(
                visit,
                found,
                limit,
                () -> found.live()
                        .filter(run ->
                                Boolean.TRUE.equals(run.resource().getSpec().interactive())
                                        && run.phase() != Phase.PENDING)
                        .isPresent());
        return Response.status(Response.Status.CREATED)
                .header("Location", "/v1/orgs/%s/runs/%s".formatted(org, found.name()))
                .entity(Json.bytes(lookup.show(found)))
                .build();
    }

    @GET
    @Path("{run}")
    @Operation(summary = "Read a run", description = "By name or id. With wait=true, answers when it has ended.")
    @APIResponse(responseCode = "200", description = "The run.", content = @Content(schema = @Schema(ref = "Run")))
    public byte[] run(
            @Context RoutingContext http,
            @PathParam("org") String org,
            @PathParam("run") String run,
            @QueryParam("wait") @Nullable String wait,
            @QueryParam("timeout") @Parameter(description = TIMEOUT) @Nullable String timeout) {
        Visit visit = access.enter(http, org, "get", RUNS, run);
        return ended(visit, lookup.get(visit, run), limit(wait, timeout));
    }

    @POST
    @Path("{run}/operations")
    @Operation(
            summary = "Send an interactive run an operation",
            description = "The same id again gets the same result. With wait=true, waits through an approval too.")
    @RequestBody(
            content =
                    @Content(mediaType = MediaType.APPLICATION_JSON, schema = @Schema(implementation = Envelope.class)))
    @APIResponse(
            responseCode = "200",
            description = "Its result, which may be a denial.",
            content = @Content(schema = @Schema(ref = "Result")))
    @APIResponse(
            responseCode = "202",
            description = "It has no result yet.",
            content = @Content(schema = @Schema(ref = "Pending")))
    public Response send(
            @Context RoutingContext http,
            @PathParam("org") String org,
            @PathParam("run") String run,
            @QueryParam("wait") @Nullable String wait,
            @QueryParam("timeout") @Parameter(description = TIMEOUT) @Nullable String timeout,
            InputStream body)
            throws IOException {
        Visit visit = access.enter(http, org, "create", RUNS, "");
        Bodies.Body read = bodies.read(visit, body);
        Envelope envelope = Envelope.read(read.json(), UUID.randomUUID().toString());
        return answer(
                org,
                run,
                operations.send(
                        visit,
                        lookup.get(visit, run),
                        envelope,
                        read,
                        Query.flag("wait", wait),
                        Query.timeout(timeout)));
    }

    @GET
    @Path("{run}/operations/{id}")
    @Operation(summary = "Read an operation's result", description = "With wait=true, answers when it has one.")
    @APIResponse(
            responseCode = "200",
            description = "Its result.",
            content = @Content(schema = @Schema(ref = "Result")))
    @APIResponse(
            responseCode = "202",
            description = "It has no result yet.",
            content = @Content(schema = @Schema(ref = "Pending")))
    public Response operation(
            @Context RoutingContext http,
            @PathParam("org") String org,
            @PathParam("run") String run,
            @PathParam("id") String id,
            @QueryParam("wait") @Nullable String wait,
            @QueryParam("timeout") @Parameter(description = TIMEOUT) @Nullable String timeout) {
        Visit visit = access.enter(http, org, "get", RUNS, run);
        return answer(org, run, operations.get(visit, lookup.get(visit, run), id, limit(wait, timeout)));
    }

    @POST
    @Path("{run}/close")
    @Operation(
            summary = "Close an interactive run",
            description = "Answers when the operations that have arrived are done.")
    @APIResponse(responseCode = "200", description = "The run.", content = @Content(schema = @Schema(ref = "Run")))
    public byte[] close(
            @Context RoutingContext http,
            @PathParam("org") String org,
            @PathParam("run") String run,
            @QueryParam("timeout") @Parameter(description = TIMEOUT) @Nullable String timeout) {
        return stop(http, org, run, "close", Query.timeout(timeout));
    }

    @POST
    @Path("{run}/cancel")
    @Operation(summary = "Cancel a run", description = "Answers when it has ended. One that had ended stays as it is.")
    @APIResponse(responseCode = "200", description = "The run.", content = @Content(schema = @Schema(ref = "Run")))
    public byte[] cancel(
            @Context RoutingContext http,
            @PathParam("org") String org,
            @PathParam("run") String run,
            @QueryParam("timeout") @Parameter(description = TIMEOUT) @Nullable String timeout) {
        return stop(http, org, run, "cancel", Query.timeout(timeout));
    }

    private byte[] stop(RoutingContext http, String org, String run, String field, Duration limit) {
        Visit visit = access.enter(http, org, "patch", RUNS, run);
        FoundRun found = lookup.get(visit, run);
        requests.stop(visit, found, field);
        return ended(visit, found, limit);
    }

    private byte[] ended(Visit visit, FoundRun found, Duration limit) {
        lookup.await(visit, found, limit, () -> false);
        return Json.bytes(lookup.show(found));
    }

    private static Duration limit(@Nullable String wait, @Nullable String timeout) {
        Duration limit = Query.timeout(timeout);
        return Query.flag("wait", wait) ? limit : Duration.ZERO;
    }

    private static Response answer(String org, String run, JsonNode answer) {
        Response.ResponseBuilder response = OperationRequests.isPending(answer)
                ? Response.accepted()
                        .header(
                                "Location",
                                "/v1/orgs/%s/runs/%s/operations/%s"
                                        .formatted(org, run, answer.path("id").asText()))
                : Response.ok();
        return response.entity(Json.bytes(answer)).build();
    }
}
