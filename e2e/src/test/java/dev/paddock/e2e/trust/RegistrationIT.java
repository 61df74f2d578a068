package dev.paddock.e2e.trust;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Witness;
import dev.paddock.sigstore.TestKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** No node fits these Orgs' pods, so no shell starts, and a {@link TestRunner} registers in its place. */
@ClusterTest
class RegistrationIT {
    private static final String UNSCHEDULED = "pods: {nodeSelector: {example.com/no-such-node: 'true'}}";

    private static JsonNode onlyPod(TestOrg org) {
        return eventually("a pod")
                .until(() -> org.list("v1", "Pod"), pods -> pods.size() == 1)
                .get(0);
    }

    private static void assertRejected(JsonNode answer, Run run, String reason) {
        assertThat(answer.path("type").asText()).as("%s", answer).isEqualTo("rejected");
        assertThat(answer.path("reason").asText()).as("%s", answer).isEqualTo(reason);
        run.await("Rejected", reason);
        assertThat(Json.texts(Json.tree(Json.where(run.events(), "type", "runner.rejected")), "reason"))
                .containsExactly(reason);
        assertThat(run.eventTypes()).doesNotContain("runner.started", "sandbox.exec.started");
        run.org().awaitNoPods();
    }

    @Test
    void aReportThatIsWrongInOneWayIsRejectedForIt(TestOrg org) throws Exception {
        org.set(UNSCHEDULED).withToolbox();
        Map<String, String> faults = Map.of(
                "runner_hash_unknown", "runnerHash: " + Hashes.of("another image"),
                "manifest_hash_stale", "manifestHash: " + Hashes.of("another manifest"),
                "policy_hash_stale", "policyHash: " + Hashes.of("another policy"),
                "environment_mismatch", "environment: staging",
                "ops_exceed_manifest", "operations: [exec_argv, browser_step]");

        for (var fault : faults.entrySet()) {
            Run run = org.run(exec("true"));
            try (var runner = new TestRunner(onlyPod(org))) {
                ObjectNode report = runner.honestReport().setAll(yaml(fault.getValue()));

                assertRejected(runner.ask(report), run, fault.getKey());
            }
        }
    }

    @Test
    void aRunnerWhoseManifestHasExpiredIsRejected(TestOrg org) throws Exception {
        org.set(UNSCHEDULED).withToolbox();
        Run run = org.run(exec("true"));
        try (var runner = new TestRunner(onlyPod(org))) {
            ObjectNode report = runner.honestReport();
            org.toolbox()
                    .valid(Instant.now().minusSeconds(10), Instant.now())
                    .sign()
                    .apply()
                    .awaitNotReady();

            assertRejected(runner.ask(report), run, "manifest_expired");
        }
    }

    @Test
    void aRunnerWhoseSignatureNoLongerVerifiesIsRejected(TestOrg org) throws Exception {
        org.set(UNSCHEDULED).withToolbox();
        Run run = org.run(exec("true"));
        try (var runner = new TestRunner(onlyPod(org))) {
            ObjectNode report = runner.honestReport();
            org.set(SigningIT.signers(
                            Map.of("name", "other", "publicKey", TestKey.ecdsa().publicPem())))
                    .apply();
            org.resource(Resource.PADDOCK, "RunnerManifest", "toolbox").awaitNotReady();

            assertRejected(runner.ask(report), run, "signature_invalid");
        }
    }

    @Test
    void onlyAPodsOwnTokenRegistersItAndOnlyOnce(TestOrg org) throws Exception {
        org.set(UNSCHEDULED).withToolbox();
        org.run(exec("true"));
        JsonNode pod = onlyPod(org);
        ObjectNode lookalike = Witness.pythonPod(org.resource("v1", "Pod", "lookalike"), "");
        lookalike.withObject("/metadata").set("labels", pod.at("/metadata/labels"));
        lookalike
                .withObject("/spec")
                .<ObjectNode>set("serviceAccountName", pod.at("/spec/serviceAccountName"))
                .set("nodeSelector", pod.at("/spec/nodeSelector"));
        String token = TestRunner.token(pod, "paddock-runner");

        assertRefused(pod, TestRunner.token(Kube.create(lookalike).get(), "paddock-runner"));
        assertRefused(pod, TestRunner.token(pod, "paddock"));
        assertRefused(pod, TestOrg.token(org.resource("v1", "ServiceAccount", "paddock-runner"), "paddock-runner"));
        try (var runner = new TestRunner(pod)) {
            assertThat(runner.ask(runner.honestReport(token)).path("type").asText())
                    .isEqualTo("registered");

            assertRefused(pod, token);
            assertRefused(pod, TestRunner.token(pod, "paddock-runner"));
        }
    }

    @Test
    void aWarmRunnerThatDiesAtTheClaimCostsTheRunAnotherTry(TestOrg org) throws Exception {
        org.set(UNSCHEDULED).withToolbox();
        org.resource(Resource.PADDOCK, "RunnerManifest", "toolbox").patch("spec: {pool: {size: 1}}");
        JsonNode pod = onlyPod(org);
        Run run;
        try (var runner = new TestRunner(pod)) {
            assertThat(runner.ask(runner.honestReport()).path("type").asText()).isEqualTo("registered");
            run = org.run(exec("true"));
            assertThat(runner.next().path("type").asText()).isEqualTo("claim");
        }

        run.await("Pending", "pod_pending");
        org.resource().patch("spec: {pods: null}");

        assertThat(run.awaitSuccess().pod()).isNotEqualTo(Resource.of(pod));
    }

    private static void assertRefused(JsonNode pod, String token) throws Exception {
        try (var runner = new TestRunner(pod)) {
            JsonNode answer = runner.hello(token);
            assertThat(answer.path("type").asText()).as("%s", answer).isEqualTo("rejected");
        }
    }

    @Test
    void anOlderManifestCannotBeAppliedAgainEvenAfterADeletion(TestOrg org) {
        org.apply();
        Instant now = Instant.now();
        var older = org.toolbox()
                .valid(now.minusSeconds(120), now.plus(Duration.ofDays(1)))
                .sign();
        Resource manifest = older.apply();
        manifest.awaitReady();
        org.toolbox().set("allowedExecutables: [echo]").sign().apply().awaitReady();

        assertThat(older.apply().awaitNotReady().path("reason").asText()).isEqualTo("ManifestHashStale");
        manifest.delete();
        manifest.awaitGone();
        older.apply();
        org.run(exec("true")).await("Rejected", "manifest_hash_stale");
        assertThat(org.podsEverSeen()).isEmpty();
    }
}
