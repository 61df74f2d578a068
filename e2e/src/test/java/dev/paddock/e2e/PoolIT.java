package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Operations.exec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Pools;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Warm pods, and the order in which runs get them. */
@ClusterTest
class PoolIT {

    @Test
    void runTakesAWarmPodWhichIsThenReplaced(TestOrg org) {
        Resource toolbox = Pools.fill(org.withToolbox(), 2);
        List<String> warm = Pools.pods(org);
        assertThat(Resource.condition(toolbox.get(), "PoolReady").path("status").asText())
                .isEqualTo("True");

        String served = org.run(exec("true")).awaitSuccess().pod().name();

        assertThat(warm).hasSize(2).contains(served);
        Pools.awaitPods(org, 2, List.of(served));
        assertThat(org.podsEverSeen()).as("the refill doesn't overshoot").hasSize(3);
        toolbox.patch("spec: {pool: {size: 0}}");
        org.awaitNoPods();
    }

    @Test
    void poolKeepsItsPodsThroughARenewalButNotThroughOtherChanges(TestOrg org) {
        Resource toolbox = Pools.fill(org.withToolbox(), 1);
        List<String> first = Pools.pods(org);

        Manifest renewal = org.toolbox()
                .valid(Instant.now().minusSeconds(2), Instant.now().plus(Duration.ofDays(60)))
                .sign();
        toolbox.patch(renewal.object().retain("spec").toString());
        toolbox.await(
                "renewed",
                manifest -> manifest.at("/status/manifestHash").asText().equals(renewal.hash()));
        Run run = org.run(exec("true")).awaitSuccess();
        assertThat(first).containsExactly(run.pod().name());
        assertThat(run.status().at("/runner/manifestHash").asText()).isEqualTo(renewal.hash());

        List<String> second = Pools.awaitPods(org, 1, first);
        org.resource().patch("spec: {limits: {memory: 200Mi}}");
        Pools.awaitPods(org, 1, second);
        assertThat(org.list("v1", "Pod")
                        .at("/0/spec/containers/0/resources/limits/memory")
                        .asText())
                .isEqualTo("200Mi");

        org.resource().patch("spec: {suspend: true}");
        org.awaitNoPods();
        org.run(exec("true")).await("Rejected", "org_suspended");
    }

    @Test
    void poolThatCannotStartPodsSaysWhyAndRecovers(TestOrg org) {
        org.withToolbox();
        Resource quota = Kube.create(org.resource("v1", "ResourceQuota", "none").with("spec: {hard: {pods: '0'}}"));
        quota.await("in force", object -> object.at("/status/used").has("pods"));
        Resource toolbox = org.resource(Resource.PADDOCK, "RunnerManifest", "toolbox");

        toolbox.patch("spec: {pool: {size: 2}}");

        toolbox.await(
                "starved",
                manifest -> Resource.condition(manifest, "PoolReady")
                        .path("message")
                        .asText()
                        .contains("quota"));
        quota.delete();
        Pools.fill(org, 2);
        assertThat(org.podsEverSeen()).hasSize(2);
    }

    @Test
    void runsPastTheLimitStartInOrderAndHoldUpNoOtherOrg(TestOrg org, TestOrg other) {
        org.set("limits: {maxConcurrentRuns: 1}").withToolbox();
        Run holder = org.run(exec("sleep", "250")).awaitDispatch(1);
        List<Run> waiting = IntStream.range(0, 3)
                .mapToObj(_ -> org.run(exec("true")).await("Pending", "concurrency_limit"))
                .toList();

        other.withToolbox().run(exec("true")).awaitSuccess();
        holder.resource().patch("spec: {cancel: true}");

        assertThat(waiting.stream()
                        .map(run -> Instant.parse(Json.where(run.awaitSuccess().events(), "type", "runner.selected")
                                .getFirst()
                                .path("time")
                                .asText()))
                        .toList())
                .isSorted();
    }
}
