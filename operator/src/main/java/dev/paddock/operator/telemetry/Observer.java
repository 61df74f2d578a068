package dev.paddock.operator.telemetry;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.operation.Envelope;
import dev.paddock.operator.ledger.RunRecord;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jboss.logging.Logger.Level;
import org.jboss.logging.MDC;

/**
 * Gives each run and operation its span, its count and its log line. They hold names and reasons only: an argument, a
 * result or a message could hold the Org's data.
 */
@Singleton
public final class Observer {
    private static final Logger LOG = Logger.getLogger(Observer.class);

    private final Meters meters;
    private final Tracer tracer;

    /** By run, the span of the operation whose turn it is. */
    private final Map<String, Span> performing = new ConcurrentHashMap<>();

    Observer(Meters meters, Tracing tracing) {
        this.meters = meters;
        tracer = tracing.tracer();
    }

    /** Around the whole of a run, on its own thread. */
    public RunRecord run(RunRecord.Request run, TraceContext caller, Supplier<RunRecord> drive) {
        Span span = tracer.spanBuilder("run").setParent(caller.context()).startSpan();
        try (var _ = span.makeCurrent()) {
            RunRecord record = drive.get();
            // A repeat under an idempotency key only shows another run's record.
            if (record.request().id().equals(run.id())) {
                String phase = record.phase().toString();
                String reason = record.refusal() == null
                        ? ""
                        : record.refusal().reason().toString();
                meters.runEnded(run.org(), phase, reason);
                if (record.startedAt() != null) {
                    meters.runStarted(Duration.between(record.createdAt(), record.startedAt()));
                }
                report(Level.INFO, "run " + run.name(), phase, reason, span, facts(run));
            }
            return record;
        } finally {
            span.end();
        }
    }

    /** Around an operation, on its run's thread. It joins its caller's trace if it has one, and otherwise its run's. */
    public JsonNode operation(RunRecord.Request run, Envelope envelope, TraceContext caller, Supplier<JsonNode> work) {
        SpanBuilder builder = tracer.spanBuilder(Meters.known(envelope.op()));
        if (Span.fromContext(caller.context()).getSpanContext().isValid()) {
            builder.setParent(caller.context()).addLink(Span.current().getSpanContext());
        }
        Span span = builder.startSpan();
        performing.put(run.id(), span);
        try {
            return observe(run, envelope, span, Level.INFO, work);
        } finally {
            performing.remove(run.id());
        }
    }

    /** Around a call that a command makes through the proxy. There may be thousands, so success is logged quietly. */
    public JsonNode childCall(RunRecord.Request run, Envelope envelope, Supplier<JsonNode> work) {
        Span span = tracer.spanBuilder(envelope.op())
                .setParent(Context.root().with(performing.getOrDefault(run.id(), Span.getInvalid())))
                .startSpan();
        return observe(run, envelope, span, Level.DEBUG, work);
    }

    private JsonNode observe(RunRecord.Request run, Envelope envelope, Span span, Level ifOk, Supplier<JsonNode> work) {
        long began = System.nanoTime();
        try {
            JsonNode result = work.get();
            String status = result.path("status").asText();
            String reason = result.path("reason").asText("");
            meters.operationEnded(run.org(), envelope.op(), status, reason, System.nanoTime() - began);
            Map<String, String> facts = facts(run);
            facts.put("operationId", envelope.id());
            facts.put("op", Meters.known(envelope.op()));
            String subject = "operation " + envelope.id() + " of run " + run.name();
            report(reason.isEmpty() ? ifOk : Level.INFO, subject, status, reason, span, facts);
            return result;
        } finally {
            span.end();
        }
    }

    private static Map<String, String> facts(RunRecord.Request run) {
        return new HashMap<>(
                Map.of("org", run.org(), "run", run.name(), "runId", run.id(), "manifest", run.manifest()));
    }

    private static void report(
            Level level, String subject, String status, String reason, Span span, Map<String, String> facts) {
        facts.put("status", status);
        if (!reason.isEmpty()) {
            facts.put("reason", reason);
            span.setStatus(StatusCode.ERROR, reason);
        }
        if (span.isRecording()) {
            facts.forEach((name, value) -> span.setAttribute("paddock." + name, value));
        }
        if (LOG.isEnabled(level)) {
            SpanContext trace = span.getSpanContext();
            if (trace.isValid()) {
                facts.put("traceId", trace.getTraceId());
            }
            // For this line alone, since a thread that is started meanwhile would inherit them.
            facts.forEach(MDC::put);
            LOG.log(level, subject + " ended: " + (status + " " + reason).strip());
            facts.keySet().forEach(MDC::remove);
        }
    }
}
