package dev.paddock.cli.file;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;

/** A value as it is written, with its place in the file's text. */
sealed interface Syntax {
    int MAX_DEPTH = 64;

    int start();

    int end();

    /** {@code plain} is the text of a scalar that has neither quotes nor a tag. */
    record Scalar(JsonNode value, Optional<String> plain, int start, int end) implements Syntax {}

    /** A {@code flow} sequence is written in brackets. */
    record Sequence(List<Syntax> items, boolean flow, int start, int end) implements Syntax {}

    /** A {@code flow} mapping is written in braces. */
    record Mapping(List<Entry> entries, boolean flow, int start, int end) implements Syntax {}

    record Alias(Syntax target, int start, int end) implements Syntax {}

    record Entry(Scalar key, Syntax value) {
        String name() {
            return key.value().asText();
        }

        boolean merges() {
            return key.plain().filter("<<"::equals).isPresent();
        }
    }

    /** What is wrong at a place in the text. */
    final class Fault extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final int offset;

        Fault(int offset, String problem) {
            super(problem);
            this.offset = offset;
        }
    }
}
