package dev.paddock.operator.mcp;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Names;
import dev.paddock.core.Text;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.manifest.Sandbox;
import dev.paddock.operator.api.Access;
import dev.paddock.operator.api.Bodies;
import dev.paddock.operator.api.Problem;
import dev.paddock.operator.api.Visit;
import dev.paddock.operator.kube.Settings;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.Gatekeeper;
import io.modelcontextprotocol.spec.McpSchema;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** Streamable HTTP, with every answer as one JSON object. The server sends nothing unasked, so GET is 405. */
@Path("/mcp")
@RunOnVirtualThread
public final class McpEndpoint {
    private static final String SESSION = "Mcp-Session-Id";
    private static final String VERSION = "MCP-Protocol-Version";

    private final Access access;
    private final Bodies bodies;
    private final Catalog catalog;
    private final Gatekeeper gatekeeper;
    private final Servers servers;
    private final Sessions sessions;
    private final ToolCalls calls;
    private final List<String> ownHosts;

    McpEndpoint(
            Access access,
            Bodies bodies,
            Catalog catalog,
            Gatekeeper gatekeeper,
            Servers servers,
            Sessions sessions,
            ToolCalls calls,
            Settings settings) {
        this.access = access;
        this.bodies = bodies;
        this.catalog = catalog;
        this.gatekeeper = gatekeeper;
        this.servers = servers;
        this.sessions = sessions;
        this.calls = calls;
        ownHosts = Stream.concat(
                        Stream.of("localhost", "127.0.0.1", "[::1]"), settings.apiHosts().orElse(List.of()).stream())
                .toList();
    }

    @POST
    @Operation(summary = "Send the MCP server a message")
    public Response message(
            @Context RoutingContext http,
            @QueryParam("org") @Nullable String org,
            @QueryParam("manifest") @Nullable String manifest,
            @QueryParam("mode") List<String> modes,
            InputStream in)
            throws IOException {
        Target target = target(http, org, manifest, modes);
        Visit visit = enter(http, target);
        Bodies.Body body = bodies.read(visit, in);
        ObjectNode message = body.json();
        if (!message.path("jsonrpc").asText().equals("2.0")) {
            throw new Problem(Response.Status.BAD_REQUEST, "the body must be one JSON-RPC 2.0 message");
        }
        boolean initializes = message.path("method").asText().equals("initialize");
        String id = initializes ? sessions.newId(visit, target) : http.request().getHeader(SESSION);
        Sessions.Session session = sessions.get(visit, target, id);
        Servers.Server server = server(visit, target, initializes);
        String version = http.request().getHeader(VERSION);
        if (!initializes && version != null && !server.protocolVersions().contains(version)) {
            throw new Problem(
                    Response.Status.BAD_REQUEST,
                    VERSION + " must be one of " + Names.listed(server.protocolVersions()));
        }
        if (!message.has("method") || !message.has("id")) {
            return Response.accepted().build();
        }
        McpSchema.JSONRPCResponse answer = server.answer(
                request(message), (tool, arguments) -> calls.call(visit, target, session, body, tool, arguments));
        return Response.ok(Servers.MAPPER.writeValueAsBytes(answer), MediaType.APPLICATION_JSON)
                .header(SESSION, id)
                .build();
    }

    @DELETE
    @Operation(summary = "End an MCP session, and close its run")
    public Response end(
            @Context RoutingContext http,
            @QueryParam("org") @Nullable String org,
            @QueryParam("manifest") @Nullable String manifest,
            @QueryParam("mode") List<String> modes) {
        Target target = target(http, org, manifest, modes);
        Visit visit = enter(http, target);
        sessions.get(visit, target, http.request().getHeader(SESSION)).close(visit);
        return Response.noContent().build();
    }

    private Target target(RoutingContext http, @Nullable String org, @Nullable String manifest, List<String> modes) {
        String origin = http.request().getHeader("Origin");
        if (origin != null
                && !ownHosts.contains(origin.replaceFirst("^https?://", "").replaceFirst(":[0-9]+$", ""))) {
            throw new Problem(
                    Response.Status.FORBIDDEN, "a page from %s may not use this server".formatted(Text.quoted(origin)));
        }
        access.caller(http);
        return Target.of(org, manifest, modes);
    }

    private Visit enter(RoutingContext http, Target target) {
        Visit visit = access.enter(http, target.org(), "create", "sandboxruns", "");
        visit.demand("use", "runnermanifests", target.manifest());
        return visit;
    }

    /** A manifest that can't start a run is refused at once, while a person is still looking. */
    private Servers.Server server(Visit visit, Target target, boolean initializes) {
        Manifest manifest = gatekeeper
                .manifest(visit.namespace(), target.manifest())
                .filter(_ -> !initializes)
                .orElseGet(() ->
                        gatekeeper.admit(visit.namespace(), target.manifest()).manifest());
        return servers.of(catalog.orgOf(visit.namespace()), manifest, Sandbox.choose(target.modes(), manifest));
    }

    private static McpSchema.JSONRPCRequest request(ObjectNode message) {
        if (!message.hasNonNull("params")) {
            message.putObject("params");
        }
        try {
            return Servers.MAPPER.convertValue(message, McpSchema.JSONRPCRequest.class);
        } catch (IllegalArgumentException _) {
            throw new Problem(
                    Response.Status.BAD_REQUEST,
                    "a request's id must be a string or a whole number, and its method a string");
        }
    }
}
