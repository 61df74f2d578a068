package dev.paddock.core.policy;

import dev.paddock.core.operation.Operation;
import java.time.Instant;
import java.util.Map;

/**
 * All that a rule can see.
 *
 * @param size the bytes that the operation writes or sends
 * @param requestedBy empty when the run names no requester
 */
public record Facts(
        Operation operation,
        long size,
        String manifest,
        String runName,
        Map<String, String> runLabels,
        String requestedBy,
        Instant now) {}
