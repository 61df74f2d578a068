package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.python;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Pools;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Witness;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The operator goes away and comes back. */
@DisruptiveTest
class RestartIT {

    @ParameterizedTest
    @ValueSource(strings = {"--grace-period=30", "--grace-period=0 --force"})
    void restartInMidRunRunsNothingTwice(String options, TestOrg org) {
        org.withToolbox();
        // One operation ends while the operator is away, and the other outlasts its return.
        Run brief = org.run(append("first", 3), append("second", 0)).awaitDispatch(1);
        Run lasting = org.run(append("first", 250)).awaitDispatch(1);

        Release.restart(options.split(" "));
        Release.awaitApi();

        assertThat(brief.awaitSuccess().artifact("outputs/trace"))
                .asString(UTF_8)
                .isEqualTo("first\nsecond\n");
        lasting.await("Running", "").resource().patch("spec: {cancel: true}");
        assertThat(lasting.awaitEnd().artifact("outputs/trace")).asString(UTF_8).isEqualTo("first\n");
        for (Run run : List.of(brief, lasting)) {
            assertThat(run.eventTypes("op-1")).containsOnlyOnce("sandbox.exec.started");
            run.assertChainIsWhole();
        }
        assertThat(org.podsEverSeen()).hasSize(2);
    }

    @Test
    void startIsUpsetByNoUnreadableObjectAndSweepsUpPods(TestOrg org, TestOrg broken) {
        Pools.fill(org.withToolbox(), 1);
        JsonNode warm = org.list("v1", "Pod").get(0);
        ObjectNode idle = Witness.pythonPod(org.resource("v1", "Pod", "left-over"), "");
        idle.withObject("/metadata")
                .setAll(warm.get("metadata").<ObjectNode>deepCopy().retain("labels", "ownerReferences"));
        idle.withObject("/spec").put("schedulerName", "none").put("serviceAccountName", "paddock-runner");
        storeUnchecked("orgs", broken.set("signers: 7").object());
        storeUnchecked(
                "runnermanifests",
                org.manifest("bad").set("allowedOps: {a: b}").signature("a").object());
        storeUnchecked("sandboxruns", org.runObject("operations: 7"));

        org.run(exec("true")).awaitSuccess();
        // Now they arrive in a list, not in a watch. So does a pod that will never change again.
        Release.stop();
        Resource leftOver;
        try {
            leftOver = Kube.create(idle);
        } finally {
            Release.DEPLOYMENT.patch("spec: {replicas: 1}");
            Release.operatorPod();
        }
        Release.awaitApi();

        leftOver.awaitGone();

        org.run(exec("true")).awaitSuccess();
    }

    private static JsonNode append(String line, int seconds) {
        return python("import time; print('%s', file=open('outputs/trace', 'a'), flush=True); time.sleep(%d)"
                .formatted(line, seconds));
    }

    /** Stores an object as a release with a laxer schema could have. */
    private static void storeUnchecked(String plural, JsonNode object) {
        String definition = plural + ".paddock.dev";
        JsonNode schema = new Resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", definition)
                .get()
                .at("/spec/versions/0/schema/openAPIV3Schema");
        setSchema(definition, yaml("{type: object, x-kubernetes-preserve-unknown-fields: true}"));
        try {
            eventually("the lax schema")
                    .ignoreException(KubernetesClientException.class)
                    .untilAsserted(() -> Kube.create(object));
        } finally {
            setSchema(definition, schema);
        }
    }

    private static void setSchema(String definition, JsonNode schema) {
        JsonNode patch = Json.tree(
                List.of(Map.of("op", "replace", "path", "/spec/versions/0/schema/openAPIV3Schema", "value", schema)));
        kubectl(patch, "patch", "crd", definition, "--type=json", "--patch-file=/dev/stdin")
                .succeeded();
    }
}
