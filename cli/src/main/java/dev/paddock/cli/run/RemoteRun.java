package dev.paddock.cli.run;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.api.ApiException;
import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.kube.Org;
import dev.paddock.cli.kube.StatusException;
import dev.paddock.core.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import okhttp3.Response;

/** One run, through the API. Waiting goes on through a restart of the operator. */
record RemoteRun(PaddockApi api, Org org, String name) {
    private static final Duration OUTAGE = Duration.ofMinutes(2);

    /** A request that may be repeated. */
    interface Attempt<T> {
        T run() throws IOException;
    }

    static <T> T patiently(Attempt<T> attempt) throws IOException {
        Instant giveUp = null;
        while (true) {
            try {
                return attempt.run();
            } catch (IOException e) {
                giveUp = requireNonNullElse(giveUp, Instant.now().plus(OUTAGE));
                if ((e instanceof ApiException refusal && refusal.code() < 500)
                        || e instanceof StatusException
                        || Instant.now().isAfter(giveUp)) {
                    throw e;
                }
                PaddockApi.pause();
            }
        }
    }

    String path(String rest) {
        return PaddockApi.path(org, "runs", name) + rest;
    }

    JsonNode cancel() throws IOException {
        return api.post(path("/cancel?timeout=10"), Json.object());
    }

    JsonNode awaitEnd() throws IOException {
        while (true) {
            JsonNode run = patiently(() -> api.get(path("?wait=true&timeout=" + PaddockApi.WAIT_SECONDS)));
            if (run.path("status").has("finishedAt")) {
                return run;
            }
            PaddockApi.pause();
        }
    }

    /** Empty if the run ended without it. {@code waiting} hears each new thing that it waits for. */
    Optional<JsonNode> awaitResult(String id, Consumer<String> waiting) throws IOException {
        String operation = path("/operations/" + PaddockApi.escaped(id));
        String said = "";
        for (int seconds = 1; ; seconds = 3) {
            String url = operation + "?wait=true&timeout=" + seconds;
            Optional<JsonNode> answer = find(url);
            if (answer.isEmpty()) {
                // A repeat under an idempotency key has the first run's results only once it has ended.
                awaitEnd();
                return find(operation);
            }
            if (!List.of("pending", "awaiting_approval")
                    .contains(answer.get().path("status").asText())) {
                return answer;
            }
            String message = answer.get().path("message").asText(said);
            if (!message.equals(said)) {
                waiting.accept(message);
                said = message;
            }
        }
    }

    /** The latest version of each. */
    List<JsonNode> artifacts() throws IOException {
        var all = new ArrayList<JsonNode>();
        api.list(path("/artifacts"), all::add);
        return OutputFolder.latest(all);
    }

    Response open(JsonNode artifact) throws IOException {
        return api.open(
                "GET", PaddockApi.path(org, "artifacts", artifact.path("hash").asText()), null);
    }

    void download(List<JsonNode> artifacts, OutputFolder folder) throws IOException {
        for (JsonNode artifact : artifacts) {
            try (Response response = open(artifact)) {
                folder.write(artifact, response.body().byteStream());
            }
        }
    }

    private Optional<JsonNode> find(String path) throws IOException {
        try {
            return Optional.of(patiently(() -> api.get(path)));
        } catch (ApiException e) {
            if (e.code() == 404) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
