package dev.paddock.e2e.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import io.fabric8.kubernetes.client.Watch;
import java.time.Duration;

/** A controller that does nothing but mark each new resource complete: the least that any operator can cost. */
final class Floor implements AutoCloseable {
    private static final String API = "bench.paddock.dev/v1";

    private final Resource definition;
    private final TestOrg org;
    private final Watch controller;
    private final Stopwatch stopwatch;

    Floor(TestOrg org) {
        this.org = org;
        definition = Kube.apply(
                new Resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "noops.bench.paddock.dev")
                        .with("""
                spec:
                  group: bench.paddock.dev
                  scope: Namespaced
                  names: {kind: Noop, plural: noops}
                  versions:
                    - name: v1
                      served: true
                      storage: true
                      subresources: {status: {}}
                      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                """));
        definition.await(
                "served",
                crd -> Resource.condition(crd, "Established")
                        .path("status")
                        .asText()
                        .equals("True"));
        controller = org.resource(API, "Noop", "").watch(seen -> {
            if (seen.has("metadata") && !seen.has("status")) {
                ObjectNode done = seen.<ObjectNode>deepCopy()
                        .setAll(Json.yaml("status: {conditions: [{type: Complete, status: 'True'}]}"));
                Thread.startVirtualThread(
                        () -> Kube.client().raw(Resource.of(seen).path() + "/status", "PUT", done.toString()));
            }
        });
        stopwatch = new Stopwatch(org, API, "Noop");
    }

    Duration time() {
        return stopwatch.time(
                org.resource(API, "Noop", TestOrg.uniqueName("noop")).with("spec: {a: b}"));
    }

    @Override
    public void close() {
        controller.close();
        stopwatch.close();
        definition.delete();
    }
}
