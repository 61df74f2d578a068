package dev.paddock.cli.mcp;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.api.PaddockApi;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import okhttp3.MediaType;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Carries JSON-RPC lines to the server and back. It knows nothing of tools. */
final class Bridge {
    private static final String SESSION = "Mcp-Session-Id";
    private static final int PARSE_ERROR = -32700;
    private static final int INTERNAL_ERROR = -32603;

    private final Map<String, String> headers =
            new ConcurrentHashMap<>(Map.of("Accept", "application/json, text/event-stream"));
    private final PaddockApi api;
    private final String url;
    private final PrintWriter out;
    private final PrintWriter err;

    Bridge(PaddockApi api, String url, PrintWriter out, PrintWriter err) {
        this.api = api;
        this.url = url;
        this.out = out;
        this.err = err;
    }

    /** Returns when the input has ended and every request has its answer. */
    void serve(BufferedReader in) throws IOException {
        // Calls keep their order, and a ping doesn't wait behind them.
        try (ExecutorService calls = Executors.newSingleThreadExecutor()) {
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                try {
                    JsonNode message = Json.MAPPER.readTree(line);
                    if (message.path("method").asText().equals("tools/call")) {
                        calls.execute(() -> forward(message));
                    } else if (!message.isMissingNode()) {
                        forward(message);
                    }
                } catch (JsonProcessingException e) {
                    fail(null, PARSE_ERROR, "the line is not valid JSON: " + e.getOriginalMessage());
                }
            }
        }
    }

    /** Ends the session, which closes its run. */
    void end() {
        if (headers.containsKey(SESSION)) {
            try {
                api.send("DELETE", url, headers, null).close();
            } catch (IOException e) {
                err.println("paddock: the run stays open until it has been idle: "
                        + Text.printable(String.valueOf(e.getMessage())));
            }
        }
    }

    private void forward(JsonNode message) {
        RequestBody body = RequestBody.create(Json.bytes(message), MediaType.get("application/json"));
        try (Response response = PaddockApi.succeeded(api.send("POST", url, headers, body))) {
            Optional.ofNullable(response.header(SESSION)).ifPresent(id -> headers.put(SESSION, id));
            String answer = response.body().string();
            if (!answer.isEmpty()) {
                out.println(answer);
            }
        } catch (IOException e) {
            String cause = String.valueOf(e.getMessage());
            err.println("paddock: " + Text.printable(cause));
            if (!message.isObject() || (message.has("id") && message.has("method"))) {
                fail(message.get("id"), INTERNAL_ERROR, cause);
            }
        }
    }

    private void fail(@Nullable JsonNode id, int code, String message) {
        ObjectNode answer = Json.object().put("jsonrpc", "2.0").set("id", id);
        answer.putObject("error").put("code", code).put("message", message);
        out.println(answer);
    }
}
