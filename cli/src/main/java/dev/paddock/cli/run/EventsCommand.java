package dev.paddock.cli.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.print.Output;
import dev.paddock.core.Json;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import okhttp3.Response;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "events",
        description = "Print a run's entries in the ledger.",
        footer = {
            "",
            "Examples:",
            "  paddock events normalize --follow",
            "  paddock events normalize -o json > events.jsonl"
        })
public final class EventsCommand implements Callable<Integer> {
    @Parameters(paramLabel = "RUN", description = "Its name or id.")
    String name;

    @Option(
            names = {"-f", "--follow"},
            description = "Go on until the run has ended.")
    boolean follow;

    @Mixin
    Output output;

    @Mixin
    KubeOptions kube;

    private long last;

    @Override
    public Integer call() throws IOException {
        try (Kubernetes kubernetes = kube.connect()) {
            var api = new PaddockApi(kubernetes);
            String path = PaddockApi.path(kube.org(kubernetes), "runs", name, "events");
            if (!follow) {
                api.list(path, this::print);
            }
            while (follow && !RemoteRun.patiently(() -> stream(api, path))) {
                PaddockApi.pause();
            }
        }
        return 0;
    }

    /** Whether the stream came to its end. */
    private boolean stream(PaddockApi api, String path) throws IOException {
        try (Response response = api.open("GET", path + "?follow=true&after=" + last, null)) {
            var lines = response.body().source();
            while (!lines.exhausted()) {
                String line = lines.readUtf8LineStrict();
                if (line.equals("event: end")) {
                    return true;
                }
                if (line.startsWith("data: ")) {
                    print(Json.read(line.substring("data: ".length())));
                }
            }
            return false;
        }
    }

    private void print(JsonNode entry) {
        last = entry.path("sequence").asLong();
        String details = Stream.of("operationId", "op", "path", "status", "phase", "reason", "message")
                .map(field -> entry.path(field).asText(""))
                .filter(text -> !text.isEmpty())
                .collect(Collectors.joining(" "));
        output.print(
                entry,
                "%4d  %-24s  %-30s  %s"
                        .formatted(
                                last,
                                entry.path("createdAt").asText(),
                                entry.path("type").asText(),
                                details)
                        .stripTrailing());
    }
}
