package dev.paddock.operator.api;

import static dev.paddock.core.Reason.NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.Json;
import dev.paddock.core.RefusedException;
import dev.paddock.core.Text;
import dev.paddock.core.ledger.BackupFormat;
import dev.paddock.operator.custody.Backups;
import dev.paddock.operator.custody.Shredder;
import dev.paddock.operator.keys.ReceiptKeys;
import dev.paddock.operator.ledger.OrgRecords;
import dev.paddock.operator.ledger.Snapshots;
import dev.paddock.operator.trust.Catalog;
import io.quarkus.runtime.Quarkus;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jboss.logging.Logger;

/** Erasure, backup and restore. Each has a verb of its own on Orgs, which no role of the chart gives. */
@Path("/v1")
@RunOnVirtualThread
@Produces(MediaType.APPLICATION_JSON)
public final class CustodyApi {
    private static final Logger LOG = Logger.getLogger(CustodyApi.class);
    private static final String GZIP = "application/gzip";

    private final Access access;
    private final Catalog catalog;
    private final OrgRecords records;
    private final Shredder shredder;
    private final Backups backups;
    private final Snapshots snapshots;
    private final ReceiptKeys keys;
    private volatile boolean restarting;

    CustodyApi(
            Access access,
            Catalog catalog,
            OrgRecords records,
            Shredder shredder,
            Backups backups,
            Snapshots snapshots,
            ReceiptKeys keys) {
        this.access = access;
        this.catalog = catalog;
        this.records = records;
        this.shredder = shredder;
        this.backups = backups;
        this.snapshots = snapshots;
        this.keys = keys;
    }

    @POST
    @Path("orgs/{org}/erase")
    @Operation(summary = "Erase an Org's runs and artifacts", description = "Needs the verb erase on the Org.")
    @APIResponse(responseCode = "200", description = "The tombstone, in a DSSE envelope.")
    public byte[] erase(@Context RoutingContext http, @PathParam("org") String org) throws IOException {
        String user = admit(http, "erase", org);
        if (records.owner(org).isEmpty()) {
            throw NOT_FOUND
                    .because("the ledger knows no Org " + Text.quoted(org))
                    .exception();
        }
        return shredder.erase(org, user).getBytes(UTF_8);
    }

    @GET
    @Path("backup")
    @Produces(MediaType.WILDCARD)
    @Operation(summary = "Back up the embedded store", description = "Needs the verb backup on all Orgs.")
    @APIResponse(
            responseCode = "200",
            description = "A gzipped tar. It holds the signing key, and is not encrypted.",
            content = @Content(mediaType = GZIP))
    public Response backup(@Context RoutingContext http) {
        admit(http, "backup", "");
        snapshots.demandEmbedded();
        return Response.ok((StreamingOutput) out -> backups.write(keys.current(), out), GZIP)
                .header("Cache-Control", "no-store")
                .build();
    }

    @POST
    @Path("restore")
    @Operation(
            summary = "Restore a backup",
            description = "Needs the verb restore on all Orgs. The operator then restarts, suspended.")
    @RequestBody(content = @Content(mediaType = GZIP))
    @APIResponse(responseCode = "200", description = "What the backup held.")
    public byte[] restore(@Context RoutingContext http, InputStream body) throws IOException {
        admit(http, "restore", "");
        BackupFormat.Summary summary;
        try {
            summary = backups.restore(body, keys::adopt);
        } catch (RefusedException e) {
            // A client that is still sending would hear only of a broken connection.
            body.transferTo(OutputStream.nullOutputStream());
            throw e;
        }
        restarting = true;
        catalog.suspendEverywhere(true);
        // Only a start finds out who owns the restored data, and closes the runs that were open in it.
        var _ = Access.ended(http).thenRun(Quarkus::asyncExit);
        return Json.bytes(summary);
    }

    @GET
    @Path("restore")
    @Operation(summary = "Ask whether the release is suspended by a restore")
    @APIResponse(responseCode = "200", description = "An object with the field suspended.")
    public byte[] suspension(@Context RoutingContext http) {
        caller(http, "restore", "");
        return Json.bytes(Json.object().put("suspended", catalog.suspendedEverywhere()));
    }

    @POST
    @Path("resume")
    @Operation(summary = "Let a restored release start runs", description = "Needs the verb restore on all Orgs.")
    @APIResponse(responseCode = "200", description = "An object with the field suspended.")
    public byte[] resume(@Context RoutingContext http) {
        admit(http, "restore", "");
        if (catalog.suspendedEverywhere()) {
            snapshots.resume();
            catalog.suspendEverywhere(false);
        }
        return suspension(http);
    }

    /** Logs the request, and returns who made it. */
    private String admit(RoutingContext http, String verb, String org) {
        String user = caller(http, verb, org).username();
        LOG.infof("%s asks for %s", Text.printable(user), Text.printable(http.normalizedPath()));
        return user;
    }

    private Caller caller(RoutingContext http, String verb, String org) {
        Caller caller = access.caller(http);
        caller.demand(Right.of(verb, "orgs", "", org));
        if (restarting) {
            throw new Problem(
                    Response.Status.SERVICE_UNAVAILABLE, "the operator is restarting after a restore; try again");
        }
        return caller;
    }
}
