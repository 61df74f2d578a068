package dev.paddock.operator.telemetry;

import dev.paddock.crds.Api;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A caller's place in a trace, in the W3C form. One that is malformed counts as none. */
public record TraceContext(Context context) {
    public static final TraceContext NONE = new TraceContext(Context.root());

    private static final String ANNOTATION = Api.GROUP + "/";
    private static final W3CTraceContextPropagator W3C = W3CTraceContextPropagator.getInstance();

    private static final TextMapGetter<Function<String, @Nullable String>> BY_NAME = new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(Function<String, @Nullable String> carrier) {
            return List.of();
        }

        @Override
        public @Nullable String get(@Nullable Function<String, @Nullable String> carrier, String name) {
            return carrier == null ? null : carrier.apply(name);
        }
    };

    public static TraceContext ofHeaders(Function<String, @Nullable String> headers) {
        return new TraceContext(W3C.extract(Context.root(), headers, BY_NAME));
    }

    public static TraceContext ofAnnotations(Map<String, String> annotations) {
        return ofHeaders(name -> annotations.get(ANNOTATION + name));
    }

    /** Gives the annotations that carry it on a SandboxRun, where a later operator finds it too. */
    public void annotate(BiConsumer<String, String> annotation) {
        W3C.inject(context, annotation, (_, name, value) -> annotation.accept(ANNOTATION + name, value));
    }
}
