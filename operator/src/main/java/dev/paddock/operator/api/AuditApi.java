package dev.paddock.operator.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.operator.keys.ReceiptKeys;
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
import jakarta.ws.rs.core.StreamingOutput;
import java.io.OutputStreamWriter;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;

/** What an auditor takes away: the public keys, and all of an Org's records. */
@Path("/v1")
@RunOnVirtualThread
@Produces(MediaType.WILDCARD)
public final class AuditApi {
    private static final String PEM = "application/x-pem-file";
    private static final String JSON_LINES = "application/jsonl";

    private final Access access;
    private final ReceiptKeys keys;
    private final Receipts receipts;

    AuditApi(Access access, ReceiptKeys keys, Receipts receipts) {
        this.access = access;
        this.keys = keys;
        this.receipts = receipts;
    }

    @GET
    @Path("keys")
    @Operation(summary = "Read every public key that has signed receipts")
    @APIResponse(responseCode = "200", description = "The current one first.", content = @Content(mediaType = PEM))
    public Response keys(@Context RoutingContext http) {
        access.caller(http);
        return Response.ok(keys.current().pem(), PEM).build();
    }

    @GET
    @Path("orgs/{org}/export")
    @Operation(summary = "Export an Org's receipts and events")
    @APIResponse(
            responseCode = "200",
            description = "A signed first line, then each receipt with its run's events.",
            content = @Content(mediaType = JSON_LINES))
    public Response export(@Context RoutingContext http, @PathParam("org") String org) {
        access.enter(http, org, "list", "sandboxruns", "").demand("get", "sandboxruns", "");
        StreamingOutput body = out -> {
            var lines = new OutputStreamWriter(out, UTF_8);
            receipts.export(org, lines);
            lines.flush();
        };
        return Response.ok(body, JSON_LINES).build();
    }
}
