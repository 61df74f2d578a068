package dev.paddock.e2e.shell;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;

/** Assertions on an operation's result. */
final class Results {

    private Results() {}

    static JsonNode ok(JsonNode result) {
        assertThat(result.path("status").asText()).as("%s", result).isEqualTo("ok");
        return result;
    }

    /** What a command printed, once it is known to have succeeded. */
    static String stdout(JsonNode result) {
        return ok(result).path("stdout").asText();
    }

    /** Returns the message. */
    static String denied(JsonNode result, String reason) {
        return refused(result, "denied", reason);
    }

    /** Returns the message. */
    static String failed(JsonNode result, String reason) {
        return refused(result, "failed", reason);
    }

    private static String refused(JsonNode result, String status, String reason) {
        assertThat(result.path("status").asText() + " " + result.path("reason").asText())
                .as("%.2000s", result)
                .isEqualTo(status + " " + reason);
        return result.path("message").asText();
    }
}
