package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Json;

/** Just enough of the DevTools protocol to drive one page over a browser's stream. */
final class DevTools {

    private final Stream pipe;
    private final String page;
    private int calls;

    DevTools(Stream pipe) {
        this.pipe = pipe;
        String target = call(null, "Target.createTarget", "url: 'about:blank'")
                .get("targetId")
                .asText();
        page = call(null, "Target.attachToTarget", "{targetId: '%s', flatten: true}".formatted(target))
                .get("sessionId")
                .asText();
    }

    Stream pipe() {
        return pipe;
    }

    JsonNode call(String method, String parameters) {
        return call(page, method, parameters);
    }

    private JsonNode call(String session, String method, String parameters) {
        ObjectNode request = yaml("").put("id", ++calls).put("method", method).set("params", yaml(parameters));
        pipe.write(((session == null ? request : request.put("sessionId", session)) + "\0").getBytes(UTF_8));
        while (true) {
            String text = pipe.readThrough("\0");
            assertThat(text).as("the answer to " + method).endsWith("\0");
            JsonNode answer = Json.parse(text.substring(0, text.length() - 1));
            if (answer.path("id").asInt() == calls) {
                return answer.has("result") ? answer.get("result") : answer;
            }
        }
    }

    String evaluate(String expression) {
        return call("Runtime.evaluate", "expression: " + Json.tree(expression))
                .at("/result/value")
                .asText();
    }

    /** Returns the page's text. */
    String open(String url) {
        assertThat(call("Page.navigate", "url: " + Json.tree(url)).get("errorText"))
                .isNull();
        eventually(url).until(() -> evaluate("location + document.readyState").equals(url + "complete"));
        return evaluate("document.body.innerText");
    }
}
