package dev.paddock.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpResponse;

/** What the HTTP API said. */
public record Answer(HttpResponse<String> response) {

    public int status() {
        return response.statusCode();
    }

    public String header(String name) {
        return response.headers().firstValue(name).orElse("");
    }

    /** The body, once the status is known to be this one. */
    public JsonNode json(int status) {
        assertThat(status())
                .as(() -> "%s: %.2000s".formatted(response.request(), response.body()))
                .isEqualTo(status);
        return Json.parse(response.body());
    }

    /** The {@code detail}, once the answer is known to be a problem of RFC 9457 with this status. */
    public String problem(int status) {
        assertThat(json(status).path("status").asInt()).isEqualTo(status);
        assertThat(header("Content-Type")).startsWith("application/problem+json");
        return json(status).path("detail").asText();
    }
}
