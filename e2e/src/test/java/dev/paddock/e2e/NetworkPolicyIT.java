package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Witness;
import org.junit.jupiter.api.Test;

/** The layer beneath the shell: what the pod itself can reach. Every target is a pod of the test's own. */
@ClusterTest
class NetworkPolicyIT {

    @Test
    void policyAllowsNoIngressAndOnlyTheRunnerPort(TestOrg org) {
        JsonNode policies = org.withToolbox().list("networking.k8s.io/v1", "NetworkPolicy");

        assertThat(policies).hasSize(1);
        JsonNode spec = policies.get(0).path("spec");
        assertThat(Json.texts(spec.path("policyTypes"))).containsExactlyInAnyOrder("Ingress", "Egress");
        assertThat(spec.path("ingress")).isEmpty();
        assertThat(spec.path("egress")).hasSize(1);
        assertThat(spec.at("/egress/0/ports")).hasSize(1);
        assertThat(spec.at("/egress/0/to")).hasSize(1);
        assertThat(spec.at("/egress/0/to/0").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder("namespaceSelector", "podSelector");
    }

    @Test
    void noOtherPodReachesARunner(TestOrg org, Witness witness) {
        Run run = org.withToolbox().run(exec("sleep", "250")).awaitDispatch(1);
        String address = run.pod()
                .await("addressed", pod -> pod.path("status").has("podIP"))
                .at("/status/podIP")
                .asText();

        // A runner listens on nothing, so its own kernel would answer "refused" at once. Silence is the policy.
        assertThat(witness.runPython(dial(address))).isEqualTo("TimeoutError\n");
    }

    @Test
    void podUnderThePolicyReachesNoOtherPodEvenWithoutTheShell(TestOrg org, Witness witness) {
        Resource policy = org.resource(
                "networking.k8s.io/v1",
                "NetworkPolicy",
                org.withToolbox()
                        .list("networking.k8s.io/v1", "NetworkPolicy")
                        .at("/0/metadata/name")
                        .asText());
        String dial = dial(witness.address());
        ObjectNode bare = Witness.pythonPod(org.resource("v1", "Pod", "bare"), dial);
        bare.withObjectProperty("metadata")
                .set("labels", policy.get().at("/spec/podSelector").withObjectProperty("matchLabels"));

        Resource pod = Kube.create(bare);
        pod.await("finished", object -> object.at("/status/phase").asText().equals("Succeeded"));

        assertThat(kubectl("logs", "--namespace", pod.namespace(), pod.name()).succeeded())
                .isIn("TimeoutError\n", "ConnectionRefusedError\n");
        assertThat(witness.runPython(dial)).isEqualTo("connected\n");
    }

    @Test
    void allowAllPolicyStopsNewRunsUntilItIsRemoved(TestOrg org) {
        org.withToolbox();

        Resource hole = Kube.create(org.resource("networking.k8s.io/v1", "NetworkPolicy", "allow-all")
                .with("spec: {podSelector: {}, policyTypes: [Egress], egress: [{}]}"));

        assertThat(org.resource().awaitNotReady().path("message").asText()).contains("allow-all");
        Run run = org.run(exec("true")).await("Pending", "org_not_ready");
        assertThat(org.podsEverSeen()).isEmpty();
        hole.delete();
        run.awaitSuccess();
    }

    @Test
    void noOperationRunsWhereThePluginIgnoresThePolicy(TestOrg org) {
        org.withToolbox().ignoreNetworkPolicy(true);

        Run refused = org.run("startTimeoutMs: 8000", exec("true")).await("Rejected", "network_policy_not_enforced");

        assertThat(refused.eventTypes()).doesNotContain("sandbox.exec.started");
        org.awaitNoPods();
    }

    @Test
    void runWaitsForAPluginThatLags(TestOrg org) {
        org.withToolbox().ignoreNetworkPolicy(true);
        Run run = org.run(exec("true"));
        eventually("the runner to find the canary open")
                .untilAsserted(
                        () -> assertThat(run.await("Pending", "pod_pending").message())
                                .contains("NetworkPolicy"));

        org.ignoreNetworkPolicy(false);

        run.awaitSuccess();
    }

    private static String dial(String address) {
        return """
                import socket
                try:
                    socket.create_connection(('%s', %d), timeout=2)
                    print('connected')
                except OSError as error:
                    print(type(error).__name__)
                """.formatted(address, Witness.PORT);
    }
}
