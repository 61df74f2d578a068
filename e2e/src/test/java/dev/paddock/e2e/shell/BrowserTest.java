package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.shell.Results.denied;
import static dev.paddock.e2e.shell.Results.failed;
import static dev.paddock.e2e.shell.Results.ok;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.harness.Unchecked;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The shell's part of browser_step, with Debian's Chromium. */
class BrowserTest extends InAPod {

    /** Each request line that reached the gateway, after the stream of the browser that sent it. */
    private final List<String> requests = new CopyOnWriteArrayList<>();

    @BeforeEach
    void allowBrowsers() {
        manifest.withArrayProperty("allowedOps").add("browser_step");
        offer.withObjectProperty("limits").put("processes", 256);
    }

    private static JsonNode launch(String session, String... flags) {
        return Operations.op("browser_step", "{sessionId: %s, flags: %s}".formatted(session, Json.tree(flags)));
    }

    private DevTools chromium(String session) {
        JsonNode started = ok(perform(launch(
                session, "--disable-gpu", "--disable-background-networking", "--no-first-run", "--no-startup-window")));
        return new DevTools(channel.stream(started.get("stream").asInt()));
    }

    @Test
    void sessionsLiveAcrossOperationsApartFromEachOtherAndFromCommands() throws IOException {
        assumeTrue(Files.exists(Pod.CHROMIUM), "Debian's Chromium is not installed");
        JsonNode report = report();
        channel.say("{type: registered, secret: s}");
        claim("workspace-write, network-proxy-only");
        start();
        if (report.get("landlockAbi").asInt() < 4) {
            denied(perform(launch("a")), "sandbox_unavailable");
            assertThat(folder.resolve("pod/run/browser")).isEmptyDirectory();
            return;
        }
        String site = serveSite();
        ok(python("open('outputs/file', 'w').write('of the run')"));

        DevTools first = chromium("a");
        assertThat(first.open(site + "/login")).isEqualTo("cookie: null");
        failed(perform(Operations.python("import time; time.sleep(60)", "timeoutMs: 50")), "timeout");
        DevTools second = chromium("b");

        assertThat(first.open(site + "/a")).isEqualTo("cookie: who=me");
        assertThat(second.open(site + "/b")).isEqualTo("cookie: null");
        assertThat(requests)
                .contains(
                        first.pipe().number() + " GET " + site + "/a",
                        second.pipe().number() + " GET " + site + "/b");
        assertThat(Base64.getDecoder()
                        .decode(first.call("Page.captureScreenshot", "")
                                .get("data")
                                .asText()))
                .startsWith(0x89, 'P', 'N', 'G');
        denied(perform(launch("a")), "invalid_request");

        for (String path : List.of("/workspace/outputs/file", "/run/paddock/token")) {
            assertThat(second.call("Page.navigate", "url: file://" + path)
                            .path("errorText")
                            .asText())
                    .contains("ACCESS_DENIED");
        }
        assertThat(second.call("Page.navigate", "url: file:///etc/hosts").get("errorText"))
                .as("a file that it may read")
                .isNull();
        assertThat(python("import os; os.listdir('/run/browser')").get("stderr").asText())
                .contains("PermissionError");
        denied(perform(Operations.exec("chromium")), "executable_not_allowed");

        second.pipe().sendReset();
        assertThat(channel.expect("browserEnded"))
                .isEqualTo(yaml("{type: browserEnded, stream: %d}"
                        .formatted(second.pipe().number())));
        assertThat(first.evaluate("document.cookie")).isEqualTo("who=me");

        pod.shell().children().flatMap(ProcessHandle::children).forEach(ProcessHandle::destroyForcibly);
        assertThat(channel.expect("browserEnded").get("message").asText()).isEqualTo("chromium was killed by signal 9");
        assertNothingLeft();
    }

    @Test
    void browsersAreBoundedAndEndWithTheirReaperOrTheLink() throws IOException {
        // Python stands in for Chromium: it takes "-c" first and ignores the shell's flags.
        profile.withObjectProperty("executables").set("chromium", profile.at("/executables/python"));
        String idle = "import os, time; os.write(2, bytes(99999)); os.write(4, os.read(3, 9)); time.sleep(120)";
        ready("network-proxy-only");
        JsonNode crash = perform(launch("crash", "-c", "exit('no fonts')"));
        assumeTrue(!crash.path("message").asText().contains("Landlock ABI 4"), "a browser needs a later Landlock");
        assertThat(channel.expect("browserEnded").toString()).contains("exit_nonzero", "no fonts");

        var pipes = new ArrayList<Stream>();
        for (String session : List.of("a", "b", "c", "d")) {
            pipes.add(channel.stream(
                    ok(perform(launch(session, "-c", idle))).get("stream").asInt()));
        }
        denied(perform(launch("e", "-c", idle)), "too_large");
        pod.shell().children().findFirst().orElseThrow().destroyForcibly();
        JsonNode ended = channel.expect("browserEnded");

        assertThat(ended.get("reason").asText()).isEqualTo("outcome_unknown");
        pipes.remove(channel.stream(ended.get("stream").asInt()));
        assertThat(pipes).hasSize(3).allSatisfy(pipe -> {
            pipe.write("alive\0".getBytes(UTF_8));
            assertThat(pipe.readThrough("\0")).isEqualTo("alive\0");
        });
        assertThat(pod.shell().descendants())
                .as("three reapers and their browsers")
                .hasSize(6);
        reconnect();
        assertNothingLeft();
    }

    @Test
    void noBrowserStartsWithoutNetwork() {
        profile.withObjectProperty("executables").set("chromium", profile.at("/executables/python"));
        ready("network-off");

        denied(perform(launch("a")), "network_not_allowed");
        assertNothingLeft();
    }

    private void assertNothingLeft() {
        assertThat(pod.shell().descendants()).isEmpty();
        assertThat(folder.resolve("pod/run/browser")).isEmptyDirectory();
    }

    /** Serves a site on loopback, and plays a proxy that lets browsers reach it and nothing else. */
    private String serveSite() throws IOException {
        var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.getResponseHeaders().add("Content-Type", "text/html");
                exchange.getResponseHeaders().add("Connection", "close");
                if (exchange.getRequestURI().getPath().equals("/login")) {
                    exchange.getResponseHeaders().add("Set-Cookie", "who=me");
                }
                byte[] page = ("<p>cookie: " + exchange.getRequestHeaders().getFirst("Cookie")).getBytes(UTF_8);
                exchange.sendResponseHeaders(200, page.length);
                exchange.getResponseBody().write(page);
            }
        });
        server.start();
        closeAfter(() -> server.stop(0));
        String site = "http://127.0.0.1:" + server.getAddress().getPort();
        channel.onOpen(stream -> {
            String request = stream.readThrough("\r\n\r\n");
            requests.add(stream.owner() + " " + request.replaceFirst("(?s) HTTP/.*", ""));
            if (!request.startsWith("GET " + site + "/")) {
                stream.write("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n".getBytes(UTF_8));
            } else {
                stream.write(Unchecked.call(() -> {
                    try (var upstream = new Socket(
                            InetAddress.getLoopbackAddress(),
                            server.getAddress().getPort())) {
                        upstream.getOutputStream().write(request.getBytes(ISO_8859_1));
                        return upstream.getInputStream().readAllBytes();
                    }
                }));
            }
            stream.sendEnd();
        });
        return site;
    }
}
