package dev.paddock.e2e.doors;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Agent;
import dev.paddock.e2e.harness.Answer;
import dev.paddock.e2e.harness.AtOnce;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.McpSession;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the HTTP API refuses, and how it says so. */
@ClusterTest
class BadRequestsIT {

    @Test
    void everyPathWantsATokenAndShowsAStrangerNothing(TestOrg org, TestOrg other) {
        Agent agent = Agent.of(org.withToolbox());
        other.apply().awaitReady();
        Agent stranger = Agent.of(other);
        Run run = agent.run(agent.post(
                "runs?wait=true", agent.spec("", op("artifact_write", "{path: outputs/a, content: private}"))));
        String hash = Hashes.of("private");
        String uid = run.resource().get().at("/metadata/uid").asText();
        String forKubernetes = TestOrg.token(agent.account());
        String forRunners = TestOrg.token(agent.account(), "paddock-runner");

        for (String line : List.of(
                "GET runs",
                "GET runs/RUN",
                "GET runs/RUN/operations/op-1",
                "GET runs/RUN/events",
                "GET runs/RUN/events?follow=true",
                "GET runs/RUN/artifacts",
                "GET artifacts",
                "GET artifacts/HASH",
                "PUT artifacts",
                "POST runs",
                "POST runs/RUN/operations",
                "POST runs/RUN/close",
                "POST runs/RUN/cancel")) {
            String real = line.replace("RUN", run.name()).replace("HASH", hash);
            String absent = line.replace("RUN", "absent").replace("HASH", Hashes.of("absent"));
            for (String token : List.of("", "not-a-token", forKubernetes, forRunners)) {
                assertThat(send(agent.bearing(token), org.name(), real).problem(401))
                        .contains("audience paddock");
            }
            assertThat(send(agent, org.name(), real).status()).as(real).isNotIn(401, 403, 404);
            assertThat(send(stranger, org.name(), real).problem(403))
                    .isEqualTo(send(stranger, org.name(), absent).problem(403))
                    .isEqualTo(
                            send(stranger, "absent", real).problem(403).replace("\"absent\"", '"' + org.name() + '"'));
            if (!real.equals(absent)) {
                send(stranger, other.name(), real).problem(404);
                send(stranger, other.name(), real.replace(run.name(), uid)).problem(404);
            }
        }
        assertThat(Json.texts(agent.get("/v1/runs").json(200).path("items"), "id"))
                .containsExactly(uid);
        assertThat(stranger.get("/v1/runs").json(200).path("items")).isEmpty();
    }

    private static Answer send(Agent caller, String org, String line) {
        String[] words = line.split(" ", 2);
        return Agent.send(caller.request("/v1/orgs/" + org + "/" + words[1])
                .method(
                        words[0],
                        words[0].equals("GET")
                                ? BodyPublishers.noBody()
                                : BodyPublishers.ofString(
                                        line.equals("POST runs")
                                                ? "{}"
                                                : exec("true").toString())));
    }

    @Test
    void aBadBodyIsRefusedByItsCauseAndTheRunGoesOn(TestOrg org) {
        Agent agent = Agent.of(org.withToolbox());
        Run run = agent.open("");
        String operations = run.apiPath() + "/operations";
        String huge = "{\"op\": \"" + "a".repeat(4 << 20) + "\"}";

        for (String path : List.of("runs", operations, McpSession.url(agent))) {
            Map.of(
                            "",
                            "JSON object",
                            "[]",
                            "JSON object",
                            "{\"op\": ",
                            "line 1",
                            "{\n'op': 1}",
                            "line 2",
                            "{} {}",
                            "not valid JSON",
                            "{\"op\": 1, \"op\": 2}",
                            "Duplicate",
                            "{\"a\":".repeat(100_000),
                            "64 levels",
                            "{\"a\": [" + "{},".repeat(1_000_000) + "{}]}",
                            "100000 names and values")
                    .forEach((body, cause) ->
                            assertThat(agent.post(path, body).problem(400)).contains(cause));
            assertThat(agent.post(path, huge).problem(413)).contains("4 MiB");
            assertThat(Agent.send(agent.request(path).POST(BodyPublishers.fromPublisher(BodyPublishers.ofString(huge))))
                            .problem(413))
                    .as("in chunks")
                    .contains("4 MiB");
        }
        assertThat(agent.post(operations, exec("true").put("arg", 1)).problem(400))
                .contains("arg");
        assertThat(agent.post(operations, exec("true").put("id", "../x")).problem(400))
                .contains("id");
        assertThat(agent.post(operations + "?timeout=soon", exec("true")).problem(400))
                .contains("timeout");
        assertThat(agent.post("runs", agent.spec("interactiv: true", exec("true")))
                        .problem(400))
                .contains("interactiv");
        assertThat(agent.post("runs", agent.spec("sandboxModes: [all]", exec("true")))
                        .problem(400))
                .contains("sandboxModes");
        assertThat(agent.post("runs", agent.spec("idleTimeoutMs: long", exec("true")))
                        .problem(400))
                .contains("idleTimeoutMs");
        assertThat(agent.post("runs", agent.spec("")).problem(400)).contains("operations");
        assertThat(agent.post("runs", "{}").problem(400)).contains("runnerManifest");
        assertThat(agent.post("runs?wait=yes", agent.spec("", exec("true"))).problem(400))
                .contains("wait");
        assertThat(agent.post(
                                "runs",
                                yaml("metadata: {name: %s}".formatted("a".repeat(64)))
                                        .set("spec", agent.spec("", exec("true"))))
                        .problem(400))
                .contains("63");
        assertThat(agent.post(
                                "runs",
                                agent.spec(
                                        "",
                                        Collections.nCopies(101, exec("true")).toArray(JsonNode[]::new)))
                        .problem(413))
                .contains("100 operations");
        assertThat(agent.post(
                                "runs",
                                agent.spec("", exec("true"))
                                        .set(
                                                "inputs",
                                                Json.tree(Collections.nCopies(101, Map.of("path", "a", "text", "")))))
                        .problem(413))
                .contains("100 inputs");
        assertThat(agent.post("runs", agent.spec("", exec("echo", "a".repeat(1 << 20))))
                        .problem(413))
                .contains("1 MiB");
        agent.get("/v1/absent").problem(404);
        Agent.send(agent.request(run.apiPath()).DELETE()).problem(405);
        assertThat(org.list(Resource.PADDOCK, "SandboxRun")).hasSize(1);

        // More than the operator's heap, were they all read at once.
        JsonNode operator = Release.operatorPod().at("/status/containerStatuses/0/containerID");
        String wide = "{\"a\": \"%s\", \"b\": [%s{}]}".formatted("a".repeat(4_000_000), "{},".repeat(45_000));
        assertThat(AtOnce.run(32, _ -> agent.post(operations, wide).status()))
                .contains(400)
                .isSubsetOf(400, 429);
        assertThat(Release.operatorPod().at("/status/containerStatuses/0/containerID"))
                .isEqualTo(operator);

        ObjectNode large = op("artifact_write", "path: outputs/large");
        large.withObjectProperty("args").put("content", "a".repeat(1_000_000));
        assertThat(agent.perform(run, large).path("size").asInt()).isEqualTo(1_000_000);
        // What curl sends without being told.
        assertThat(Agent.send(agent.posting(operations, exec("echo", "a&b=%"))
                                .setHeader("Content-Type", "application/x-www-form-urlencoded"))
                        .json(200)
                        .path("stdout")
                        .asText())
                .isEqualTo("a&b=%\n");
    }

    @Test
    void largeOperationsThatWaitLeaveRoomForMore(TestOrg org) {
        Kube.create(org.object()).awaitReady();
        Agent agent = Agent.of(org);
        String operations = agent.open("").apiPath() + "/operations?timeout=0";
        ObjectNode large = op("artifact_write", "path: outputs/large");
        large.withObjectProperty("args").put("content", "a".repeat(300_000));

        for (int i = 0; i < 12; i++) {
            agent.post(operations, large).json(202);
        }
    }

    @Test
    void anOrgsRateHoldsNoOtherOrgAndRemovedRightsEndSoon(TestOrg org, TestOrg other) {
        org.set("limits: {requestsPerSecond: 1}").apply().awaitReady();
        other.apply().awaitReady();
        Agent hasty = Agent.of(org);
        Agent neighbour = Agent.of(other);

        Answer refused = eventually("the limit")
                .pollInterval(Duration.ofMillis(1))
                .until(() -> hasty.get("runs"), answer -> answer.status() != 200);
        assertThat(refused.problem(429)).contains("requestsPerSecond");
        assertThat(refused.header("Retry-After")).isEqualTo("1");
        assertThat(AtOnce.run(8, _ -> neighbour.get("runs").status())).containsOnly(200);
        eventually("the next second").until(() -> hasty.get("runs").status() == 200);

        kubectl("delete", "rolebindings", "--selector=!app.kubernetes.io/name", "--namespace", other.namespace())
                .succeeded();
        hasty.account().delete();
        eventually("the right to end").until(() -> neighbour.get("runs").status() == 403);
        eventually("the token to end").until(() -> hasty.get("runs").status() == 401);
    }
}
