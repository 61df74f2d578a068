package dev.paddock.operator.browser;

import static dev.paddock.core.Reason.UPSTREAM_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;

/** Pages on loopback, and Chromiums that take this server for their proxy and so reach nothing else. */
final class LocalSite implements AutoCloseable {
    static final Path CHROMIUM = Path.of("/usr/lib/chromium/chromium");
    static final String URL = "http://site.test";

    /** Each request's method, path and body. */
    final List<String> requests = new CopyOnWriteArrayList<>();

    final List<Process> browsers = new CopyOnWriteArrayList<>();

    private final Map<String, String> pages = new ConcurrentHashMap<>();
    private final HttpServer server;
    private final Path folder;

    LocalSite(Path folder) throws IOException {
        this.folder = folder;
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.createContext("/", this::answer);
        server.start();
    }

    /** Gives the path of a new page. */
    String page(String html) {
        String path = "/page" + pages.size();
        pages.put(path, html);
        return path;
    }

    Pipe launch(List<String> flags) {
        var command = new ArrayList<>(List.of("sh", "-c", "exec \"$@\" 3<&0 4>&1 >&2", "sh", CHROMIUM.toString()));
        command.addAll(flags);
        command.addAll(List.of(
                "--headless",
                "--no-sandbox",
                "--disable-dev-shm-usage",
                "--remote-debugging-pipe",
                "--proxy-bypass-list=<-loopback>",
                "--proxy-server=127.0.0.1:" + server.getAddress().getPort(),
                "--user-data-dir=" + folder.resolve("profile" + browsers.size())));
        try {
            var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
            builder.environment().putAll(Map.of("HOME", folder.toString(), "TMPDIR", folder.toString()));
            Process process = builder.start();
            browsers.add(process);
            return new Pipe(
                    process.getInputStream(),
                    process.getOutputStream(),
                    () -> UPSTREAM_ERROR.because(
                            "it exited with " + process.onExit().join().exitValue()),
                    () -> kill(process));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void kill(Process browser) {
        List<ProcessHandle> children = browser.descendants().toList();
        browser.destroyForcibly();
        children.forEach(ProcessHandle::destroyForcibly);
        browser.onExit().join();
    }

    private void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        requests.add((exchange.getRequestMethod() + " " + path + " " + body).strip());
        if (path.equals("/never")) {
            return;
        }
        try (exchange) {
            exchange.getResponseHeaders().add("Content-Type", "text/html; charset=utf-8");
            if (path.equals("/file")) {
                exchange.getResponseHeaders().add("Content-Disposition", "attachment; filename=report.csv");
            }
            String page = switch (path) {
                case "/echo", "/file" ->
                    "<title>Echo</title>got " + exchange.getRequestURI().getQuery() + " " + body;
                default -> pages.getOrDefault(path, "No such page");
            };
            byte[] bytes = ("<!doctype html>" + page).getBytes(UTF_8);
            exchange.sendResponseHeaders(page.equals("No such page") ? 404 : 200, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }

    @Override
    public void close() {
        browsers.forEach(LocalSite::kill);
        server.stop(0);
    }
}
