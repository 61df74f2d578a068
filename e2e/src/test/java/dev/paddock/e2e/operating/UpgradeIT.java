package dev.paddock.e2e.operating;

import static dev.paddock.e2e.harness.Operations.call;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Operations.python;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One release's life: upgraded under load, uninstalled, and installed again as it was. */
@DisruptiveTest
class UpgradeIT {
    private static final String CHART = Env.file("helm/paddock").toString();
    private static final Resource CRD =
            new Resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "orgs.paddock.dev");
    private static final Resource KEYS = new Resource("v1", "Secret", Release.NAMESPACE, "paddock-keys");

    @Test
    void upgradeFailsNoRunAndReinstallLosesNothing(TestOrg org, TestOrg doomed, Upstream upstream) throws Exception {
        Path values =
                Files.writeString(Env.scratch().resolve("values.json"), helm("get", "values", "paddock", "-ojson"));
        upstream.equip(org, Upstream.FREE_COMMANDS, "", upstream.tool(org, "books", "methods: [GET]"));
        Run kept = org.run(op("artifact_write", "{path: outputs/kept, content: still here}"))
                .awaitSuccess();
        JsonNode events = kept.events();
        JsonNode keys = KEYS.get().path("data");
        doomed.set("policy: {rules: [{name: ask, when: 'true', effect: RequireApproval}]}")
                .withToolbox();
        Run waiting = doomed.run(exec("true"));
        Resource grant = waiting.awaitGrant(1);

        try {
            upgradeUnderLoad(org, upstream);
            assertThat(CRD.get().toString()).contains("addedLater");

            helm("uninstall", "paddock", "--wait", "--cascade=foreground");
            Release.DEPLOYMENT.awaitGone();
            for (Resource resource : List.of(
                    grant,
                    waiting.resource(),
                    doomed.resource(Resource.PADDOCK, "RunnerManifest", "toolbox"),
                    doomed.resource())) {
                resource.delete();
                resource.awaitGone();
            }
            doomed.awaitNoPods();
        } finally {
            helm("upgrade", "--install", "paddock", CHART, "--values", values.toString());
            Release.operatorPod();
            Release.awaitApi();
        }

        assertThat(KEYS.get().path("data").equals(keys)).as("the same keys").isTrue();
        assertThat(kept.events()).isEqualTo(events);
        assertThat(kept.artifact("outputs/kept")).asString(UTF_8).isEqualTo("still here");
        org.run(exec("true")).awaitSuccess();
    }

    private static void upgradeUnderLoad(TestOrg org, Upstream upstream) throws Exception {
        Path next = nextChart();
        String before = Release.operatorPod().at("/metadata/name").asText();
        JsonNode command = python(
                Upstream.PROXY_CLIENT + "for _ in range(30): assert call('/books/slow').startswith('200')",
                "{network: proxy-only, tools: [books]}");
        var done = new AtomicBoolean();
        var runs = new ArrayList<Run>();
        try (var lanes = Executors.newVirtualThreadPerTaskExecutor()) {
            // Two lanes are nearly always in the gateway, where a stop that doesn't wait would cut them off.
            List<Future<List<Run>>> load = Stream.of(
                            nCopies(4, command),
                            nCopies(60, call("books", "GET", "/slow/direct")),
                            List.of(exec("sleep", "1"), exec("true")))
                    .map(operations -> lanes.submit(() -> repeat(org, operations, done)))
                    .toList();
            try {
                eventually("load").until(() -> upstream.requests(org).size() > 10);
                helm("upgrade", "paddock", next.toString(), "--reset-then-reuse-values", "--wait");
                assertThat(Release.operatorPod().at("/metadata/name").asText()).isNotEqualTo(before);
            } finally {
                done.set(true);
            }
            for (Future<List<Run>> lane : load) {
                runs.addAll(lane.get());
            }
        }
        long requests = runs.stream()
                .flatMap(run -> Json.where(run.status().path("operations"), "op", "http_request").stream())
                .count();
        assertThat(upstream.requests(org))
                .filteredOn("GET /slow/direct"::equals)
                .hasSize((int) requests);
    }

    private static List<Run> repeat(TestOrg org, List<? extends JsonNode> operations, AtomicBoolean done) {
        var runs = new ArrayList<Run>();
        do {
            runs.add(org.run("sandboxModes: [network-proxy-only]", operations.toArray(JsonNode[]::new))
                    .awaitSuccess());
        } while (!done.get());
        return runs;
    }

    /** The packaged chart, as a later release whose CRD has gained a field and whose pod differs. */
    private static Path nextChart() throws IOException {
        Path folder = Env.scratch();
        helm("package", CHART, "--version=99.0.0", "--destination", folder.toString());
        Command.run("tar", "-xzf", folder + "/paddock-99.0.0.tgz", "-C", folder.toString())
                .succeeded();
        Path crd = folder.resolve("paddock/files/crds/orgs.yaml");
        Files.writeString(
                crd, Files.readString(crd).replaceFirst("( +)adoptData:", "$1addedLater: {type: string}\n$0"));
        Path defaults = folder.resolve("paddock/values.yaml");
        Files.writeString(defaults, Files.readString(defaults).replaceFirst("drainSeconds: \\d+", "drainSeconds: 59"));
        return folder.resolve("paddock");
    }

    private static String helm(String... words) {
        return Command.run(Stream.concat(Stream.of("helm", "--namespace", Release.NAMESPACE), Stream.of(words))
                        .toArray(String[]::new))
                .succeeded();
    }
}
