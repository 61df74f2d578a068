package dev.paddock.operator.telemetry;

import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.TracerProvider;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The OpenTelemetry SDK, set up by its standard variables. Without an endpoint it is never loaded. */
@Singleton
final class Tracing {
    private static final String NAME = "paddock";

    private final @Nullable OpenTelemetrySdk sdk = System.getenv("OTEL_EXPORTER_OTLP_ENDPOINT") == null
            ? null
            : AutoConfiguredOpenTelemetrySdk.builder()
                    .addPropertiesSupplier(() -> Map.of(
                            "otel.service.name", NAME,
                            "otel.exporter.otlp.protocol", "http/protobuf",
                            "otel.metrics.exporter", "none",
                            "otel.logs.exporter", "none"))
                    .disableShutdownHook()
                    .build()
                    .getOpenTelemetrySdk();

    Tracer tracer() {
        return sdk == null ? TracerProvider.noop().get(NAME) : sdk.getTracer(NAME);
    }

    /** Sends the last spans. A collector that is away holds the stop up only briefly. */
    @PreDestroy
    void stop() {
        if (sdk != null) {
            sdk.shutdown().join(2, TimeUnit.SECONDS);
        }
    }
}
