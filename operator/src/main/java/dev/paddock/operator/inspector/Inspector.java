package dev.paddock.operator.inspector;

import dev.paddock.core.Reason;
import dev.paddock.core.RefusedException;
import dev.paddock.operator.api.Access;
import dev.paddock.operator.api.Caller;
import dev.paddock.operator.api.Problem;
import dev.paddock.operator.ledger.Listings;
import dev.paddock.operator.ledger.Searches;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.util.LinkedHashMap;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Answers {@code paddock ui}. */
@Path("/inspector/{page}")
@RunOnVirtualThread
public final class Inspector {
    /** HTML under another name. The API server's proxy then leaves its links alone, and no browser shows it unaided. */
    private static final String PAGE = "text/vnd.paddock.page;charset=utf-8";

    record Trouble(int status, String detail) {}

    private final Access access;
    private final Listings listings;
    private final Searches searches;
    private final Site site;
    private final Downloads downloads;

    Inspector(Access access, Listings listings, Searches searches, Site site, Downloads downloads) {
        this.access = access;
        this.listings = listings;
        this.searches = searches;
        this.site = site;
        this.downloads = downloads;
    }

    @GET
    @Operation(hidden = true)
    public Response get(@Context RoutingContext http, @PathParam("page") String page) {
        Caller caller = access.caller(http);
        var values = new LinkedHashMap<String, String>();
        http.queryParams().forEach(each -> values.putIfAbsent(each.getKey(), each.getValue()));
        return answer(http, caller, new Params(page, values))
                .header("Content-Security-Policy", "default-src 'none'; sandbox")
                .header("X-Content-Type-Options", "nosniff")
                .build();
    }

    private Response.ResponseBuilder answer(RoutingContext http, Caller caller, Params here) {
        try {
            return switch (here.page()) {
                case "image" -> downloads.image(http, here);
                case "download" -> downloads.download(http, here);
                case "receipt" -> Downloads.saved(Response.ok(site.receipt(http, here)), "receipt.json");
                case String asset
                when Templates.ASSETS.containsKey(asset) ->
                    Response.ok(Templates.resource(asset), Templates.ASSETS.get(asset));
                case String template -> {
                    Viewer viewer = viewer(caller);
                    yield Response.ok(Templates.render(template, site.page(http, viewer, here), here, viewer), PAGE);
                }
            };
        } catch (Problem e) {
            return trouble(caller, here, e.getResponse().getStatus(), e.detail());
        } catch (RefusedException e) {
            Reason reason = e.refusal().reason();
            int status = reason == Reason.NOT_FOUND ? 404 : reason == Reason.RATE_LIMITED ? 429 : 400;
            return trouble(caller, here, status, e.refusal().message());
        } catch (IOException e) {
            return trouble(caller, here, 500, "the artifact can't be read: " + e.getMessage());
        }
    }

    private Response.ResponseBuilder trouble(Caller caller, Params here, int status, String detail) {
        return Response.status(status)
                .type(PAGE)
                .entity(Templates.render("trouble", new Trouble(status, detail), here, viewer(caller)));
    }

    private Viewer viewer(Caller caller) {
        var namespaces = new LinkedHashMap<String, String>();
        for (String org : listings.orgs()) {
            try {
                access.namespace(org).ifPresent(namespace -> namespaces.put(org, namespace));
            } catch (RefusedException _) {
                // An Org that can't be read must not take the others' pages with it.
            }
        }
        return new Viewer(caller, namespaces, searches.unfinished());
    }
}
