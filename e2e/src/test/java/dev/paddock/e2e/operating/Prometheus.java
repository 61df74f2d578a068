package dev.paddock.e2e.operating;

import static dev.paddock.e2e.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Release;
import io.fabric8.kubernetes.client.LocalPortForward;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real Prometheus with the chart's alerts, which scrapes the operator through a port-forward. */
final class Prometheus implements AutoCloseable {
    static final Path ALERTS = Env.file("helm/paddock/files/monitoring/alerts.yaml");

    private final LocalPortForward operator = Kube.client()
            .pods()
            .inNamespace(Release.NAMESPACE)
            .withName(Release.operatorPod().at("/metadata/name").asText())
            .portForward(9000, InetAddress.getLoopbackAddress(), 0);
    private final int port;
    private final Process server;

    Prometheus() throws IOException {
        Path folder = Env.scratch();
        Path settings =
                Files.writeString(folder.resolve("prometheus.yaml"), """
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: ['%s']
                scrape_configs: [{job_name: paddock, static_configs: [{targets: ['127.0.0.1:%d']}]}]
                """.formatted(ALERTS, operator.getLocalPort()));
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        server = new ProcessBuilder(
                        "prometheus",
                        "--config.file=" + settings,
                        "--storage.tsdb.path=" + folder.resolve("data"),
                        "--web.listen-address=127.0.0.1:" + port)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
    }

    /** The page as the operator serves it. */
    String page() throws IOException {
        return fetch(operator.getLocalPort(), "/metrics");
    }

    void awaitSome(String query) {
        eventually(query)
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(query(query)).isNotEmpty());
    }

    private JsonNode query(String query) throws IOException {
        return Json.parse(fetch(port, "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8)))
                .at("/data/result");
    }

    private static String fetch(int port, String path) throws IOException {
        try (InputStream in =
                URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    @Override
    public void close() throws IOException {
        server.destroyForcibly();
        operator.close();
    }
}
