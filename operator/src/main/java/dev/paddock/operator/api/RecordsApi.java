package dev.paddock.operator.api;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Fields;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Blob;
import dev.paddock.operator.ledger.Artifact;
import dev.paddock.operator.ledger.Ledger;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** Reads the ledger and the artifacts, which outlive the SandboxRun. */
@Path("/v1/orgs/{org}")
@RunOnVirtualThread
@Produces(MediaType.APPLICATION_JSON)
public final class RecordsApi {
    private static final int MAX_PAGE = 1000;

    private final Access access;
    private final Ledger ledger;
    private final ArtifactStore store;

    RecordsApi(Access access, Ledger ledger, ArtifactStore store) {
        this.access = access;
        this.ledger = ledger;
        this.store = store;
    }

    @GET
    @Path("runs/{run}/events")
    public byte[] events(
            @HeaderParam("Authorization") @Nullable String authorization,
            @PathParam("org") String org,
            @PathParam("run") String run,
            @QueryParam("after") @DefaultValue("0") String after,
            @QueryParam("limit") @DefaultValue("1000") String limit) {
        String id = runId(authorization, org, run);
        long start = number("after", after, 0, Fields.MAX_INTEGER);
        int size = (int) number("limit", limit, 1, MAX_PAGE);
        List<String> entries = ledger.entries(id, start, size + 1);
        ObjectNode page = Json.object();
        ArrayNode items = page.putArray("items");
        entries.stream()
                .limit(size)
                .forEach(entry -> items.addRawValue(new com.fasterxml.jackson.databind.util.RawValue(entry)));
        return Json.bytes(entries.size() > size ? page.put("next", start + size) : page);
    }

    @GET
    @Path("runs/{run}/artifacts")
    public byte[] artifacts(
            @HeaderParam("Authorization") @Nullable String authorization,
            @PathParam("org") String org,
            @PathParam("run") String run,
            @QueryParam("after") @DefaultValue("0") String after,
            @QueryParam("limit") @DefaultValue("1000") String limit) {
        String id = runId(authorization, org, run);
        int size = (int) number("limit", limit, 1, MAX_PAGE);
        SequencedMap<Long, Artifact> artifacts =
                ledger.artifacts(id, number("after", after, 0, Fields.MAX_INTEGER), size + 1);
        ObjectNode page = Json.object();
        if (artifacts.size() > size) {
            artifacts.pollLastEntry();
            page.put("next", artifacts.lastEntry().getKey());
        }
        return Json.bytes(page.putPOJO("items", artifacts.values()));
    }

    @GET
    @Path("artifacts/{hash}")
    @Produces(MediaType.APPLICATION_OCTET_STREAM)
    public Response artifact(
            @HeaderParam("Authorization") @Nullable String authorization,
            @PathParam("org") String org,
            @PathParam("hash") String hash) {
        access.demand(authorization, org, "get", "");
        Blob blob;
        try {
            blob = store.find(org, Digest.parse(hash))
                    .orElseThrow(() ->
                            new Problem(Response.Status.NOT_FOUND, "Org %s has no artifact %s".formatted(org, hash)));
        } catch (IllegalArgumentException e) {
            throw new Problem(Response.Status.BAD_REQUEST, String.valueOf(e.getMessage()));
        }
        return Response.ok((StreamingOutput) out -> store.copy(org, blob, out))
                .header("Content-Length", blob.size())
                .header("Content-Disposition", "attachment")
                .header("X-Content-Type-Options", "nosniff")
                .build();
    }

    private String runId(@Nullable String authorization, String org, String run) {
        access.demand(authorization, org, "get", run);
        return ledger.run(org, run)
                .orElseThrow(() ->
                        new Problem(Response.Status.NOT_FOUND, "Org %s has no run %s".formatted(org, Text.quoted(run))))
                .request()
                .id();
    }

    private static long number(String name, String text, long min, long max) {
        if (!text.matches("[0-9]{1,16}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
            throw new Problem(
                    Response.Status.BAD_REQUEST, "%s must be a whole number from %d to %d".formatted(name, min, max));
        }
        return Long.parseLong(text);
    }
}
