package dev.paddock.cli.ui;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.grant.Decision;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.kube.Org;
import dev.paddock.core.Names;
import dev.paddock.core.Text;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import okhttp3.HttpUrl;
import okhttp3.Response;

/** Fetches the operator's pages as the user, and makes their decisions. No header of the browser's is passed on. */
final class Pages {
    static final String HTML = "text/html; charset=utf-8";

    /** The operator's name for HTML, in which the API server's proxy would rewrite the links. */
    private static final String PAGE = "text/vnd.paddock.page";

    private static final String PREFIX = "/inspector/";
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
            + "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
    private static final Set<String> ASSETS = Set.of("style.css", "app.js", "htmx.js", "icon.svg");
    private static final Set<String> INERT =
            Set.of("image/png", "image/jpeg", "image/gif", "image/webp", "application/octet-stream");
    private static final int MAX_FORM_BYTES = 4096;

    private final Kubernetes kubernetes;
    private final PaddockApi api;

    Pages(Kubernetes kubernetes) {
        this.kubernetes = kubernetes;
        api = new PaddockApi(kubernetes);
    }

    void demandReachable() throws IOException {
        api.open("GET", PREFIX + "icon.svg", null).close();
    }

    void show(String page, HttpExchange exchange) throws IOException {
        String query = exchange.getRequestURI().getRawQuery();
        Response answer;
        try {
            answer = api.send("GET", PREFIX + page + (query == null ? "" : "?" + query), Map.of(), null);
            if (!type(answer).equals(PAGE)) {
                PaddockApi.succeeded(answer);
            }
        } catch (IOException e) {
            exchange.getResponseHeaders().set("Refresh", "5");
            new Notice(502, "Paddock can't be reached", e.getMessage() + ". This page keeps trying.").send(exchange);
            return;
        }
        try (answer) {
            describe(page, answer, exchange.getResponseHeaders());
            exchange.sendResponseHeaders(answer.code(), Math.max(answer.body().contentLength(), 0));
            answer.body().byteStream().transferTo(exchange.getResponseBody());
        }
    }

    /** The inbox then shows what became of the grant, or why the decision was refused. */
    void decide(HttpExchange exchange) throws IOException {
        HttpUrl form = HttpUrl.get("http://form/")
                .newBuilder()
                .encodedQuery(new String(exchange.getRequestBody().readNBytes(MAX_FORM_BYTES), UTF_8))
                .build();
        UnaryOperator<String> field = name -> requireNonNullElse(form.queryParameter(name), "");
        String outcome;
        try {
            var org = new Org(field.apply("org"), field.apply("namespace"));
            Names.parse(Decision.class, field.apply("decision"))
                    .make(kubernetes, org, field.apply("grant"), Optional.of(field.apply("uid")));
            outcome = "in=" + org.name() + "&decided=" + field.apply("grant");
        } catch (IOException | IllegalArgumentException e) {
            outcome = "refused=" + PaddockApi.escaped(Text.shortened(String.valueOf(e.getMessage()), 600));
        }
        redirect(exchange, "approvals?" + outcome);
    }

    static void redirect(HttpExchange exchange, String location) throws IOException {
        exchange.getResponseHeaders().set("Location", location);
        exchange.sendResponseHeaders(303, -1);
    }

    private static void describe(String page, Response answer, Headers headers) {
        String type = type(answer);
        if (type.equals(PAGE)) {
            headers.set("Content-Type", HTML);
            headers.set("Content-Security-Policy", POLICY);
        } else if (ASSETS.contains(page)) {
            headers.set("Content-Type", type);
            // Pages name them with a hash of their content.
            headers.set("Cache-Control", "private, max-age=86400, immutable");
        } else {
            headers.set("Content-Type", INERT.contains(type) ? type : "application/octet-stream");
            headers.set("Content-Disposition", requireNonNullElse(answer.header("Content-Disposition"), "attachment"));
        }
    }

    private static String type(Response answer) {
        return requireNonNullElse(answer.header("Content-Type"), "").replaceFirst(";.*", "");
    }
}
