package dev.paddock.operator.api;

import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.NOT_FOUND;
import static dev.paddock.core.Reason.TOO_LARGE;

import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Batch;
import dev.paddock.operator.artifact.Blob;
import dev.paddock.operator.ledger.Listings;
import dev.paddock.operator.ledger.OrgRecords;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.OrgView;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jspecify.annotations.Nullable;

/** An Org's artifacts by their hashes, streamed in both directions. */
@Path("/v1/orgs/{org}/artifacts")
@RunOnVirtualThread
@Produces(MediaType.APPLICATION_JSON)
public final class ArtifactsApi {
    private static final int BLOCK = 256 << 10;

    private final Access access;
    private final Catalog catalog;
    private final ArtifactStore store;
    private final OrgRecords records;
    private final Listings listings;

    ArtifactsApi(Access access, Catalog catalog, ArtifactStore store, OrgRecords records, Listings listings) {
        this.access = access;
        this.catalog = catalog;
        this.store = store;
        this.records = records;
        this.listings = listings;
    }

    @PUT
    @Operation(summary = "Upload an artifact")
    @RequestBody(content = @Content(mediaType = MediaType.APPLICATION_OCTET_STREAM))
    @APIResponse(
            responseCode = "201",
            description = "It is durable.",
            content = @Content(schema = @Schema(ref = "Blob")))
    public Response upload(@Context RoutingContext http, @PathParam("org") String org, InputStream body)
            throws IOException {
        return keep(access.enter(http, org, "create", "sandboxruns", ""), Optional.empty(), body);
    }

    @PUT
    @Path("{hash}")
    @Operation(summary = "Upload an artifact that must have this hash")
    @RequestBody(content = @Content(mediaType = MediaType.APPLICATION_OCTET_STREAM))
    @APIResponse(
            responseCode = "201",
            description = "It is durable.",
            content = @Content(schema = @Schema(ref = "Blob")))
    public Response uploadChecked(
            @Context RoutingContext http,
            @PathParam("org") String org,
            @PathParam("hash") String hash,
            InputStream body)
            throws IOException {
        return keep(
                access.enter(http, org, "create", "sandboxruns", ""),
                Optional.of(Query.parsed("hash", hash, Digest::parse)),
                body);
    }

    @GET
    @Operation(summary = "List an Org's artifacts")
    @APIResponse(
            responseCode = "200",
            description = "Hashes and sizes.",
            content = @Content(schema = @Schema(ref = "Page")))
    public byte[] list(
            @Context RoutingContext http,
            @PathParam("org") String org,
            @QueryParam("after") @Nullable String after,
            @QueryParam("limit") @Nullable String limit) {
        access.enter(http, org, "get", "sandboxruns", "");
        int size = Query.limit(limit);
        return Pages.of(
                listings.blobs(
                        org,
                        after == null
                                ? ""
                                : Query.parsed("after", after, Digest::parse).toString(),
                        size + 1),
                size,
                row -> new Blob(Digest.parse(row.getKey()), row.getValue()),
                Map.Entry::getKey);
    }

    @GET
    @Path("{hash}")
    @Produces(MediaType.WILDCARD)
    @Operation(summary = "Download an artifact")
    @APIResponse(
            responseCode = "200",
            description = "Its bytes.",
            content = @Content(mediaType = MediaType.APPLICATION_OCTET_STREAM))
    public Response download(
            @Context RoutingContext http, @PathParam("org") String org, @PathParam("hash") String hash) {
        access.enter(http, org, "get", "sandboxruns", "");
        Blob blob = store.find(org, Query.parsed("hash", hash, Digest::parse))
                .orElseThrow(() -> NOT_FOUND
                        .because("Org %s has no artifact %s".formatted(org, hash))
                        .exception());
        return Response.ok((StreamingOutput) out -> store.copy(org, blob, out), MediaType.APPLICATION_OCTET_STREAM)
                .header("Content-Length", blob.size())
                .header("Content-Disposition", "attachment")
                .header("X-Content-Type-Options", "nosniff")
                .build();
    }

    private Response keep(Visit visit, Optional<Digest> expected, InputStream body) throws IOException {
        OrgView org = catalog.orgOf(visit.namespace());
        long declared = Bodies.declaredLength(visit);
        demandFits(declared, org);
        try (Batch batch = store.batch(org.name(), org.storageBytes())) {
            Batch.Draft draft = batch.draft();
            byte[] block = new byte[declared < 0 ? BLOCK : Math.clamp(declared, 1, BLOCK)];
            long size = 0;
            for (int read = body.readNBytes(block, 0, block.length);
                    read > 0;
                    read = body.readNBytes(block, 0, block.length)) {
                size += read;
                demandFits(size, org);
                draft.write(block, 0, read);
            }
            Blob blob = draft.finish();
            if (size < declared) {
                throw new EOFException("%d of %d bytes arrived".formatted(size, declared));
            }
            if (!expected.orElse(blob.hash()).equals(blob.hash())) {
                throw INVALID_REQUEST
                        .because("the bytes have the hash %s, not %s".formatted(blob.hash(), expected.orElseThrow()))
                        .exception();
            }
            batch.publish();
            records.addBlob(org.name(), blob.hash(), blob.size());
            return Response.status(Response.Status.CREATED)
                    .header("Location", "/v1/orgs/%s/artifacts/%s".formatted(org.name(), blob.hash()))
                    .entity(Json.bytes(blob))
                    .build();
        }
    }

    private static void demandFits(long size, OrgView org) {
        if (size > org.limits().workspaceBytes()) {
            throw TOO_LARGE
                    .because(
                            "an artifact may have at most the workspace's %d bytes; raise spec.limits.workspace of Org %s"
                                    .formatted(org.limits().workspaceBytes(), org.name()))
                    .exception();
        }
    }
}
