package dev.paddock.e2e.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import io.fabric8.kubernetes.client.Watch;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Times objects of one kind from their creation until a watch, open beforehand, shows the condition Complete. */
final class Stopwatch implements AutoCloseable {
    private final ConcurrentMap<String, CompletableFuture<Long>> completions = new ConcurrentHashMap<>();
    private final ConcurrentMap<String, Integer> versions = new ConcurrentHashMap<>();
    private final Watch watch;

    Stopwatch(TestOrg org, String apiVersion, String kind) {
        watch = org.resource(apiVersion, kind, "").watch(seen -> {
            String name = seen.at("/metadata/name").asText();
            if (!completion(name).isDone()) {
                versions.merge(name, 1, Integer::sum);
            }
            if (Resource.condition(seen, "Complete").path("status").asText().equals("True")) {
                completion(name).complete(System.nanoTime());
            }
        });
    }

    /** Creates them one after another, and ends when the last is complete. */
    Duration time(JsonNode... objects) {
        long began = System.nanoTime();
        List<Resource> made = Stream.of(objects).map(Kube::create).toList();
        return Duration.ofNanos(made.stream()
                        .mapToLong(each -> completion(each.name())
                                .orTimeout(10, TimeUnit.MINUTES)
                                .join())
                        .max()
                        .orElseThrow()
                - began);
    }

    /** How often the object was written after its creation, until it was complete. */
    int writes(JsonNode object) {
        return versions.get(object.at("/metadata/name").asText()) - 1;
    }

    private CompletableFuture<Long> completion(String name) {
        return completions.computeIfAbsent(name, _ -> new CompletableFuture<>());
    }

    @Override
    public void close() {
        watch.close();
    }
}
