package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Operations.python;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Runs that are ended from outside leave no pod and lose no record. */
@ClusterTest
class LifecycleIT {

    @Test
    void cancelEndsTheOperationAndKeepsOutputs(TestOrg org) {
        Run run = midRun(org.withToolbox());

        run.resource().patch("spec: {cancel: true}");

        assertThat(run.awaitEnd().status().path("phase").asText()).isEqualTo("Cancelled");
        assertEndedCleanly(run);
    }

    @Test
    void runCancelledWhilePendingStartsNoPod(TestOrg org) {
        org.apply();
        Run run = org.run(exec("true")).await("Pending", "manifest_not_found");

        run.resource().patch("spec: {cancel: true}");

        assertThat(run.awaitEnd().status().path("phase").asText()).isEqualTo("Cancelled");
        assertThat(org.podsEverSeen()).isEmpty();
    }

    @Test
    void deletedPodIsRunnerLostAndIsNotReplaced(TestOrg org) {
        Run run = midRun(org.withToolbox());

        run.pod().delete();

        assertEndedCleanly(run.await("Failed", "runner_lost"));
    }

    @Test
    void deletingARunLeavesNoPodAndLosesNoEntry(TestOrg org) {
        Run run = midRun(org.withToolbox());
        List<String> before = Json.texts(run.events(), "hash");

        run.resource().delete();
        run.resource().awaitGone();

        assertEndedCleanly(run);
        assertThat(Json.texts(run.events(), "hash")).containsSequence(before);
    }

    @Test
    void deletingAnOrgEndsItsRunsAndKeepsItsNamespaceAndRecords(TestOrg org) {
        Run run = midRun(org.withToolbox());
        Resource secret = Kube.create(org.resource("v1", "Secret", "kept").with("stringData: {a: b}"));
        List<String> before = Json.texts(run.events(), "hash");

        org.resource().delete();
        org.resource().awaitGone();

        assertThat(run.awaitEnd().status().path("phase").asText()).isNotEqualTo("Succeeded");
        org.awaitNoPods();
        assertThat(secret.get().has("data")).isTrue();
        org.apply().awaitNotReady();
        assertThat(org.viewer().get(run.apiPath() + "/events").statusCode())
                .as("a later Org of that name")
                .isNotEqualTo(200);
        org.set("adoptData: true").apply().awaitReady();
        assertThat(Json.texts(run.events(), "hash")).containsSequence(before);
        assertEndedCleanly(run);
    }

    @Test
    void runMadeUnderADeletedRunsNameStartsAfresh(TestOrg org) {
        Run first = midRun(org.withToolbox());
        String firstId = first.events().get(0).path("runId").asText();
        first.resource().delete();
        first.resource().awaitGone();
        ObjectNode again = org.runObject("", exec("ls", "outputs"));
        again.withObjectProperty("metadata").put("name", first.name());

        Run second = org.submit(again).awaitSuccess();

        assertThat(second.stdout(1)).isEmpty();
        assertThat(Json.texts(second.events(), "runId")).isNotEmpty().doesNotContain(firstId);
        assertThat(org.podsEverSeen()).hasSize(2);
    }

    @Test
    void runWithAUsedIdempotencyKeyDoesNotRunAgain(TestOrg org) {
        ObjectNode object =
                org.withToolbox().runObject("idempotencyKey: once", python("import os; print(os.urandom(8).hex())"));
        Run first = org.submit(object).awaitSuccess();
        first.resource().delete();
        first.resource().awaitGone();

        org.submit(object).awaitEnd();

        assertThat(org.podsEverSeen()).hasSize(1);
    }

    @Test
    void finishedRunGoesWhenItsTtlIsUp(TestOrg org) {
        Run run = org.withToolbox().run("ttlSecondsAfterFinished: 1", exec("true"));

        run.resource().awaitGone();

        assertThat(run.eventTypes()).contains("sandbox.exec.finished");
    }

    @Test
    void runsThatStartTogetherNeverShareAPod(TestOrg org) {
        org.withToolbox();

        List<Run> runs = IntStream.range(0, 6)
                .mapToObj(i -> org.run(
                        op("artifact_write", "{path: outputs/%d, content: a}".formatted(i)), exec("ls", "outputs")))
                .toList();

        IntStream.range(0, 6)
                .forEach(i -> assertThat(runs.get(i).awaitSuccess().stdout(2)).isEqualTo(i + "\n"));
        assertThat(runs).extracting(Run::pod).doesNotHaveDuplicates();
        org.awaitNoPods();
    }

    private static Run midRun(TestOrg org) {
        return org.run(op("artifact_write", "{path: outputs/early, content: kept}"), exec("sleep", "250"), exec("true"))
                .awaitDispatch(2);
    }

    private static void assertEndedCleanly(Run run) {
        run.org().awaitNoPods();
        assertThat(run.org().podsEverSeen()).hasSize(1);
        assertThat(run.artifact("outputs/early")).asString(UTF_8).isEqualTo("kept");
        assertThat(run.eventTypes("op-2")).containsOnlyOnce("sandbox.exec.started");
        assertThat(run.eventTypes("op-3")).isEmpty();
        run.assertChainIsWhole();
    }
}
