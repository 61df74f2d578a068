package dev.paddock.cli.ui;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;

/** Listens on loopback, and passes on what the {@link Door} lets in. */
final class LocalServer implements AutoCloseable {
    private static final String ADDRESS = "127.0.0.1";
    private static final Map<String, String> ON_EVERY_ANSWER = Map.of(
            "Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox",
            "X-Content-Type-Options", "nosniff",
            "Cross-Origin-Resource-Policy", "same-origin",
            "Cross-Origin-Opener-Policy", "same-origin",
            // With no-referrer, a form's Origin would be null.
            "Referrer-Policy", "same-origin",
            "Cache-Control", "no-store");

    private final Door door = Door.random();
    private final String first;
    private final Pages pages;
    private final HttpServer server;

    LocalServer(int port, String first, Pages pages) throws IOException {
        this.first = first;
        this.pages = pages;
        System.setProperty("sun.net.httpserver.nodelay", "true");
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral(ADDRESS), port), 0);
        } catch (BindException e) {
            throw new IOException("port %d can't be used (%s); choose another --port".formatted(port, e.getMessage()));
        }
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.createContext("/", exchange -> {
            serve(exchange);
            // Not after a failure: a download that broke off must not end as a whole one does.
            exchange.close();
        });
        server.start();
    }

    String link() {
        return "http://" + ADDRESS + ":" + server.getAddress().getPort() + door.link();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        ON_EVERY_ANSWER.forEach(exchange.getResponseHeaders()::set);
        String method = exchange.getRequestMethod();
        Headers headers = exchange.getRequestHeaders();
        Optional<String> page = door.page(method, exchange.getRequestURI().getRawPath(), headers);
        if (door.isLink(method, exchange.getRequestURI().toString(), headers)) {
            enter(exchange);
        } else if (page.isPresent() && method.equals("GET")) {
            pages.show(page.get(), exchange);
        } else if (page.equals(Optional.of("decide")) && method.equals("POST")) {
            pages.decide(exchange);
        } else {
            new Notice(403, "This page is private", "Open the link that \"paddock ui\" printed in your terminal.")
                    .send(exchange);
        }
    }

    private void enter(HttpExchange exchange) throws IOException {
        exchange.getResponseHeaders().set("Set-Cookie", door.cookie());
        String site = exchange.getRequestHeaders().getFirst("Sec-Fetch-Site");
        if (site == null || site.equals("none")) {
            Pages.redirect(exchange, door.folder() + first);
        } else {
            // A redirect would still count as the linking page's request, and carry no cookie.
            exchange.getResponseHeaders().set("Refresh", "0;url=" + door.folder() + first);
            new Notice(200, "Opening the Inspector", "").send(exchange);
        }
    }
}
