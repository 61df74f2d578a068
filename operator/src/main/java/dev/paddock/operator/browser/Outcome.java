package dev.paddock.operator.browser;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import java.util.Optional;

/**
 * What came of a step. All of its text is masked.
 *
 * @param fields for the result: {@code url}, {@code title}, {@code httpStatus}, {@code notes}, {@code blocked}
 * @param text what a {@code read} found
 * @param screenshot a PNG, unless no page is left
 * @param trace JSON lines, when the session has closed or they have grown long
 */
public record Outcome(
        Optional<Refusal> failure,
        ObjectNode fields,
        Optional<String> text,
        Optional<byte[]> screenshot,
        Optional<byte[]> trace) {

    /** A host that a page asked for and may not reach. */
    record Blocked(String host, Reason reason, String message) {}
}
