package dev.paddock.operator.trust;

import dev.paddock.core.Reason;
import dev.paddock.crds.Resource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A resource, and what was read from it or why nothing could be. */
record Parsed<R extends Resource<?, ?>, V>(
        R resource, @Nullable V value, String problem) {
    static <R extends Resource<?, ?>, V> Parsed<R, V> of(R resource, Function<R, V> reader) {
        try {
            return resource.unreadable()
                    .map(problem -> new Parsed<R, V>(resource, null, problem))
                    .orElseGet(() -> new Parsed<>(resource, reader.apply(resource), ""));
        } catch (RuntimeException e) {
            return new Parsed<>(resource, null, String.valueOf(e.getMessage()));
        }
    }

    /** Whether {@code other} says nothing new. Live reads and watches may deliver out of order. */
    boolean covers(R other) {
        ObjectMeta mine = resource.getMetadata();
        ObjectMeta theirs = other.getMetadata();
        return mine.getUid().equals(theirs.getUid())
                ? mine.getGeneration() >= theirs.getGeneration()
                : mine.getCreationTimestamp().compareTo(theirs.getCreationTimestamp()) > 0;
    }

    V orRefuse(Reason reason) {
        if (value == null) {
            throw reason.because("%s %s is invalid: %s"
                            .formatted(
                                    resource.getKind(), resource.getMetadata().getName(), problem))
                    .exception();
        }
        return value;
    }
}
