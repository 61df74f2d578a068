package dev.paddock.e2e.doors;

import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Operations.python;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.paddock.e2e.harness.Agent;
import dev.paddock.e2e.harness.Answer;
import dev.paddock.e2e.harness.Api;
import dev.paddock.e2e.harness.AtOnce;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The HTTP API's streams, pages and description, and the ways to reach it. */
@ClusterTest
class ApiIT {

    static byte[] noise(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    @Test
    void anUploadComesBackAndAReaderThatStallsHoldsUpNoOne(TestOrg org) throws IOException {
        Agent agent = Agent.of(org.set("limits: {workspace: 40Mi}").withToolbox());
        byte[] bytes = noise(32 << 20);
        String hash = Hashes.of(bytes);

        Answer stored = agent.put("artifacts", BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(bytes)));
        assertThat(stored.json(201).path("hash").asText()).isEqualTo(hash);
        assertThat(agent.put("artifacts/" + hash, BodyPublishers.ofString("other"))
                        .problem(400))
                .contains(Hashes.of("other"));
        assertThat(agent.put("artifacts", BodyPublishers.ofByteArray(new byte[41 << 20]))
                        .problem(413))
                .contains("workspace");
        agent.put("artifacts/" + Hashes.of(""), BodyPublishers.noBody()).json(201);
        agent.get("artifacts/" + Hashes.of("other")).problem(404);
        agent.get("artifacts/sha256:short").problem(400);
        assertThat(pages(agent, "artifacts", "hash")).containsExactlyInAnyOrder(hash, Hashes.of(""));

        Run run = agent.open("inputs: [{path: inputs/noise, artifactRef: '%s'}]".formatted(hash));
        List<InputStream> stalled = AtOnce.run(
                24,
                i -> Agent.stream(
                        agent.request(i < 16 ? stored.header("Location") : run.apiPath() + "/events?follow=true")));
        assertThat(agent.perform(run, exec("wc", "-c", "inputs/noise"))
                        .path("stdout")
                        .asText())
                .startsWith(bytes.length + " ");
        assertThat(Hashes.of(org.artifact(hash))).isEqualTo(hash);
        assertThat(Hashes.of(stalled.getFirst().readAllBytes())).isEqualTo(hash);
        for (InputStream each : stalled) {
            each.close();
        }
    }

    @Test
    void resultsThatNoOneReadsAndStreamsThatAreDroppedCostNothingForLong(TestOrg org) throws IOException {
        Agent agent = Agent.of(org.withToolbox());
        Run run = agent.open("");
        // As JSON, each of these characters takes six bytes.
        agent.perform(run, python("open('tmp/a', 'w').write('\\1' * 1000000)"));
        JsonNode read = op("artifact_read", "path: tmp/a").put("id", "read");
        JsonNode result = agent.perform(run, read);
        assertThat(result.path("content").asText()).hasSize(1_000_000);

        List<InputStream> stalled = Stream.generate(
                        () -> Agent.stream(agent.request(run.apiPath() + "/operations/read")))
                .limit(50)
                .toList();
        assertThat(agent.perform(run, read)).isEqualTo(result);
        assertThat(Json.parse(new String(stalled.getLast().readAllBytes(), UTF_8)))
                .isEqualTo(result);
        for (InputStream each : stalled) {
            each.close();
        }

        // More than one caller may have open.
        for (int i = 0; i < 510; i++) {
            try (BufferedReader stream = follow(agent, run, 0)) {
                assertThat(stream.readLine()).isEqualTo("id: 1");
            }
        }
    }

    @Test
    void eventsStreamAsTheyHappenAndResumeWhereTheReaderLeft(TestOrg org) throws IOException {
        Agent agent = Agent.of(org.withToolbox());
        Run run = agent.open("");
        List<String> before;
        try (BufferedReader stream = follow(agent, run, 0)) {
            agent.perform(run, op("artifact_write", "{path: outputs/a, content: a}"));
            agent.perform(run, exec("true").put("id", "second"));
            before = data(stream)
                    .takeWhile(entry -> !entry.path("operationId").asText().equals("second"))
                    .map(entry -> entry.path("hash").asText())
                    .toList();
        }
        try (BufferedReader stream = follow(agent, run, before.size())) {
            agent.perform(run, op("artifact_write", "{path: outputs/b, content: b}"));
            agent.post(run.apiPath() + "/close", "").json(200);
            List<String> after = data(stream)
                    .filter(entry -> entry.has("hash"))
                    .map(entry -> entry.path("hash").asText())
                    .toList();

            assertThat(Stream.concat(before.stream(), after.stream()))
                    .containsExactlyElementsOf(pages(agent, run.apiPath() + "/events", "hash"));
        }
        assertThat(pages(agent, run.apiPath() + "/artifacts", "path")).containsExactly("outputs/a", "outputs/b");
        Run later =
                agent.run(agent.post("runs?wait=true", agent.spec("sandboxModes: [danger-full-access]", exec("true"))));
        assertThat(pages(agent, "runs", "name")).containsExactly(later.name(), run.name());
    }

    private static BufferedReader follow(Agent agent, Run run, int last) {
        return new BufferedReader(new InputStreamReader(
                Agent.stream(agent.request(run.apiPath() + "/events")
                        .header("Accept", "text/event-stream")
                        .header("Last-Event-ID", String.valueOf(last))),
                UTF_8));
    }

    private static Stream<JsonNode> data(BufferedReader stream) {
        return stream.lines()
                .filter(line -> line.startsWith("data: "))
                .map(line -> Json.parse(line.substring("data: ".length())));
    }

    /** One field of each item, from pages of one. */
    private static List<String> pages(Agent agent, String path, String field) {
        return Stream.iterate(
                        agent.get(path + "?limit=1").json(200),
                        page -> !page.isMissingNode(),
                        page -> page.has("next")
                                ? agent.get(path + "?limit=1&after="
                                                + page.get("next").asText())
                                        .json(200)
                                : MissingNode.getInstance())
                .peek(page -> assertThat(page.path("items")).hasSize(1))
                .map(page -> page.at("/items/0/" + field).asText())
                .toList();
    }

    @Test
    void theGeneratedDescriptionIsWholeAndHasEachRequestOfTheManual() throws IOException {
        JsonNode description = new Api("").json("/v1/openapi?format=json");
        List<String> documented = Pattern.compile("(?m)^\\| `(GET|PUT|POST) (/[^`]+)`")
                .matcher(Files.readString(Env.file("docs/api.md")))
                .results()
                .map(row -> row.group(1) + " " + row.group(2))
                .toList();

        assertThat(documented)
                .hasSizeGreaterThan(10)
                .isSubsetOf(description
                        .path("paths")
                        .propertyStream()
                        .flatMap(path -> path.getValue()
                                .propertyStream()
                                .map(method -> method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey()))
                        .toList());
        assertThat(description.findValuesAsText("$ref"))
                .isNotEmpty()
                .allSatisfy(reference -> assertThat(
                                description.at(reference.substring(1)).isObject())
                        .as(reference)
                        .isTrue());
        assertThat(description.at("/components/schemas/RunSpec/properties").has("idleTimeoutMs"))
                .isTrue();
    }

    @Test
    void theExampleAgentWorksFromAPodWithAProjectedToken(TestOrg org) throws IOException {
        org.withToolbox();
        kubectl(
                        "create",
                        "configmap",
                        "agent",
                        "--namespace",
                        org.namespace(),
                        "--from-file=" + Env.file("examples/agent/agent.py"),
                        "--from-file=" + Env.get("PADDOCK_CA"))
                .succeeded();
        String example = Files.readString(Env.file("examples/agent/pod.yaml"))
                .replace("acme", org.name())
                .replace("[python,", "[/runtime/bin/python,")
                .replaceFirst("image: .*", "image: " + Manifest.toolboxImage());

        Command.run(example, List.of("kubectl", "apply", "-f", "-")).succeeded();
        org.resource("v1", "Pod", "agent")
                .await(
                        "finished",
                        pod -> Set.of("Succeeded", "Failed")
                                .contains(pod.at("/status/phase").asText()));

        assertThat(kubectl("logs", "agent", "--namespace", org.namespace()).succeeded())
                .contains("executable_not_allowed", "{\"Ada\": 150, \"Grace\": 70}", "Succeeded");
    }

    @Test
    void theChartExposesTheApiOnlyWhenAsked() {
        String chart =
                "helm template paddock %s --namespace paddock-system --set image.repository=registry.example.com/paddock"
                        .formatted(Env.file("helm/paddock"));
        String ingress =
                render(chart + " --show-only templates/routes.yaml --set api.ingress.host=paddock.example.com");

        assertThat(render(chart)).doesNotContain("kind: Ingress", "kind: HTTPRoute");
        assertThat(Command.run(
                                ingress,
                                List.of(
                                        "kubectl",
                                        "create",
                                        "--dry-run=server",
                                        "-o",
                                        "jsonpath={..service.name}",
                                        "-f",
                                        "-"))
                        .succeeded())
                .isEqualTo("paddock-api");
        assertThat(render(chart + " --set api.route.host=paddock.example.com,api.route.parentRefs[0].name=edge"))
                .contains(
                        "kind: HTTPRoute",
                        "kind: BackendTLSPolicy",
                        "{name: PADDOCK_API_HOSTS, value: \"paddock.example.com\"}");
        assertThat(Command.run((chart + " --set api.route.host=paddock.example.com").split(" "))
                        .failed())
                .contains("parentRefs");
    }

    private static String render(String line) {
        return Command.run(line.split(" ")).succeeded();
    }
}
