package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A run that lacks something that may still come waits for it, and says what it is. */
@ClusterTest
class PendingIT {

    @ParameterizedTest
    @CsvSource({
        "org,manifest,run",
        "org,run,manifest",
        "manifest,org,run",
        "manifest,run,org",
        "run,org,manifest",
        "run,manifest,org"
    })
    void objectsMayBeAppliedInAnyOrder(String first, String second, String third, TestOrg org) {
        Map<String, JsonNode> objects = Map.of(
                "org",
                org.object(),
                "manifest",
                org.toolbox().sign().object(),
                "run",
                org.runObject("", exec("echo", "in any order")));

        for (String kind : List.of(first, second, third)) {
            Kube.create(objects.get(kind)).await("seen by the operator", object -> object.has("status"));
        }

        assertThat(new Run(org, Resource.of(objects.get("run"))).awaitSuccess().stdout(1))
                .isEqualTo("in any order\n");
    }

    @Test
    void runSaysWhatItWaitsForUntilAllHasCome(TestOrg org) {
        Run run = org.run("inputs: [{path: inputs/a, configMapKeyRef: {name: late, key: a}}]", exec("cat", "inputs/a"));

        run.await("Pending", "org_not_ready");
        org.apply();
        assertThat(run.await("Pending", "manifest_not_found").message()).contains("toolbox");
        org.toolbox().sign().apply();
        assertThat(run.await("Pending", "input_not_found").message()).contains("late");
        Kube.create(org.resource("v1", "ConfigMap", "late").with("data: {a: at last}"));

        assertThat(run.awaitSuccess().stdout(1)).isEqualTo("at last");
    }

    @Test
    void runPastTheConcurrencyLimitWaitsItsTurn(TestOrg org) {
        org.set("limits: {maxConcurrentRuns: 1}").withToolbox();
        Run first = org.run(exec("sleep", "250")).awaitDispatch(1);

        Run second = org.run(exec("true")).await("Pending", "concurrency_limit");
        first.resource().patch("spec: {cancel: true}");

        second.awaitSuccess();
    }

    @Test
    void imageThatCannotBePulledIsPendingWithThatCauseThenTimesOut(TestOrg org) {
        org.withToolbox(
                "image: %s/paddock/absent@%s".formatted(Env.get("PADDOCK_REGISTRY"), Hashes.of("no such image")));

        Run patient = org.run(exec("true"));
        Run hasty = org.run("startTimeoutMs: 2000", exec("true"));

        eventually("the pod's own message")
                .untilAsserted(
                        () -> assertThat(patient.await("Pending", "pod_pending").message())
                                .containsIgnoringCase("pull"));
        hasty.await("Failed", "start_timeout");
        patient.resource().delete();
        org.awaitNoPods();
    }

    @Test
    void podRefusedByAQuotaIsTriedAgain(TestOrg org) {
        org.withToolbox();
        Resource quota = Kube.create(org.resource("v1", "ResourceQuota", "none").with("spec: {hard: {pods: '0'}}"));
        quota.await("in force", object -> object.at("/status/used").has("pods"));

        Run run = org.run(exec("true"));
        eventually("the quota's message")
                .untilAsserted(
                        () -> assertThat(run.await("Pending", "pod_pending").message())
                                .contains("quota"));
        quota.delete();

        run.awaitSuccess();
    }

    @Test
    void podThatCannotBeScheduledIsPendingWithThatCause(TestOrg org) {
        Run run = org.set("pods: {nodeSelector: {example.com/pool: absent}}")
                .withToolbox()
                .run(exec("true"));

        eventually("the scheduler's message")
                .untilAsserted(
                        () -> assertThat(run.await("Pending", "pod_pending").message())
                                .contains("selector"));
    }
}
