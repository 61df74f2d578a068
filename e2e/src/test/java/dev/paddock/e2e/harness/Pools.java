package dev.paddock.e2e.harness;

import static dev.paddock.e2e.harness.Waiting.eventually;

import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** Warm pools of a test's {@code toolbox}. */
public final class Pools {
    private Pools() {}

    /** Sets the pool's size, and waits until it is full. */
    public static Resource fill(TestOrg org, int size) {
        Resource toolbox = org.resource(Resource.PADDOCK, "RunnerManifest", "toolbox");
        toolbox.patch("spec: {pool: {size: %d}}".formatted(size));
        toolbox.await(
                "a full pool",
                manifest -> manifest.at("/status/pool/ready").asInt() == size
                        && manifest.at("/status/observedGeneration").equals(manifest.at("/metadata/generation")));
        return toolbox;
    }

    public static List<String> pods(TestOrg org) {
        return org.list("v1", "Pod")
                .valueStream()
                .map(pod -> pod.at("/metadata/name").asText())
                .toList();
    }

    /** Waits until there are that many pods, all running and none of them among {@code gone}, and returns them. */
    public static List<String> awaitPods(TestOrg org, int count, Collection<String> gone) {
        return eventually(count + " other pods")
                .until(
                        () -> org.list("v1", "Pod")
                                .valueStream()
                                .map(pod -> pod.at("/status/phase").asText().equals("Running")
                                        ? pod.at("/metadata/name").asText()
                                        : "")
                                .toList(),
                        pods -> pods.size() == count && !pods.contains("") && Collections.disjoint(pods, gone));
    }
}
