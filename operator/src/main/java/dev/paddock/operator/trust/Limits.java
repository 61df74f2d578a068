package dev.paddock.operator.trust;

import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.Fields;
import io.fabric8.kubernetes.api.model.Quantity;
import org.jspecify.annotations.Nullable;

/** What one run may use. */
public record Limits(long milliCpu, long memoryBytes, long workspaceBytes, int processes) {
    static final Limits DEFAULT = new Limits(1000, 512L << 20, 1L << 30, 128);

    /** These limits with the given values in their place. */
    Limits with(
            @Nullable Quantity cpu, @Nullable Quantity memory, @Nullable Quantity workspace, @Nullable Integer count) {
        return new Limits(
                cpu == null
                        ? milliCpu
                        : positive(
                                "cpu",
                                cpu.getNumericalAmount().movePointRight(3).longValue()),
                memory == null ? memoryBytes : bytes("memory", memory),
                workspace == null ? workspaceBytes : bytes("workspace", workspace),
                requireNonNullElse(count, processes));
    }

    Limits atMost(Limits ceiling) {
        return new Limits(
                Math.min(milliCpu, ceiling.milliCpu),
                Math.min(memoryBytes, ceiling.memoryBytes),
                Math.min(workspaceBytes, ceiling.workspaceBytes),
                Math.min(processes, ceiling.processes));
    }

    static long bytes(String field, Quantity quantity) {
        return positive(
                field,
                quantity.getNumericalAmount()
                        .min(java.math.BigDecimal.valueOf(Fields.MAX_INTEGER))
                        .longValue());
    }

    /** Kubernetes reads a limit of zero as no limit at all. */
    private static long positive(String field, long value) {
        if (value <= 0) {
            throw new IllegalArgumentException("the limit " + field + " must be above zero");
        }
        return value;
    }
}
