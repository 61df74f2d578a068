package dev.paddock.operator.gateway;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An operation on its way to a runner.
 *
 * @param number higher than that of any earlier operation of the run
 * @param content what a {@code contentRef} names
 * @param connections serves each connection that a child makes to the shell's port, on a thread of its own
 */
public record Dispatch(
        String runId,
        int number,
        ObjectNode envelope,
        @Nullable Content content,
        Consumer<Relayed> connections) {}
