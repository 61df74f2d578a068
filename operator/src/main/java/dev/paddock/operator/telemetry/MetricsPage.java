package dev.paddock.operator.telemetry;

import dev.paddock.operator.telemetry.Gauges.Gauge;
import dev.paddock.operator.trust.Catalog;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.quarkus.vertx.http.ManagementInterface;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Serves {@code /metrics} on the management port. Nothing of it is made before the first scrape. */
@Singleton
final class MetricsPage {
    private final Meters meters;
    private final Census census;
    private final Storage storage;
    private final Catalog catalog;
    private final String version;
    private final PrometheusRegistry jvm = new PrometheusRegistry();

    MetricsPage(
            Meters meters,
            Census census,
            Storage storage,
            Catalog catalog,
            @ConfigProperty(name = "quarkus.application.version") String version) {
        this.meters = meters;
        this.census = census;
        this.storage = storage;
        this.catalog = catalog;
        this.version = version;
        JvmMemoryMetrics.builder().register(jvm);
        JvmGarbageCollectorMetrics.builder().register(jvm);
        ProcessMetrics.builder().register(jvm);
    }

    static void route(@Observes ManagementInterface management, Provider<MetricsPage> page) {
        management.router().get("/metrics").blockingHandler(http -> page.get().serve(http));
    }

    private void serve(RoutingContext http) {
        try {
            var gauges = new Gauges();
            gauges.add(Gauge.BUILD_VERSION, 1, "version", version);
            gauges.add(Gauge.ACTIVE, census.isActive() ? 1 : 0);
            if (census.isActive()) {
                census.take(gauges);
                storage.measure(gauges);
            }
            meters.keepOnly(catalog.orgNames());
            var page = new ByteArrayOutputStream();
            for (var part : List.of(gauges.snapshots(), meters.registry.scrape(), jvm.scrape())) {
                PrometheusTextFormatWriter.create().write(page, part);
            }
            var _ = http.response()
                    .putHeader("Content-Type", PrometheusTextFormatWriter.CONTENT_TYPE)
                    .end(Buffer.buffer(page.toByteArray()));
        } catch (IOException | InterruptedException e) {
            http.fail(e);
        }
    }
}
