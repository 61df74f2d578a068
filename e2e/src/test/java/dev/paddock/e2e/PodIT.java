package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Witness;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The runner's pod, and the namespace around it. */
@ClusterTest
class PodIT {

    @Test
    void podIsHardened(TestOrg org) {
        Run run = org.withToolbox().run(exec("sleep", "250")).awaitDispatch(1);

        JsonNode pod = run.pod()
                .await("labelled", object -> object.at("/metadata/labels").has("paddock.dev/run"));

        assertThat(pod.at("/metadata/labels").path("paddock.dev/run").asText()).isEqualTo(run.name());
        assertThat(pod.at("/metadata/labels").path("paddock.dev/manifest").asText())
                .isEqualTo("toolbox");
        assertThat(Json.texts(pod.at("/metadata/ownerReferences"), "kind")).containsExactly("RunnerManifest");
        JsonNode spec = pod.path("spec");
        assertThat(spec.path("containers")).hasSize(1);
        yaml("""
                /restartPolicy: Never
                /automountServiceAccountToken: false
                /enableServiceLinks: false
                /dnsPolicy: None
                /securityContext/runAsNonRoot: true
                /securityContext/seccompProfile/type: RuntimeDefault
                /containers/0/image: %s
                /containers/0/securityContext/readOnlyRootFilesystem: true
                /containers/0/securityContext/allowPrivilegeEscalation: false
                /containers/0/securityContext/capabilities: {drop: [ALL]}
                """.formatted(Manifest.toolboxImage()))
                .forEachEntry((pointer, value) ->
                        assertThat((Object) spec.at(pointer)).as(pointer).isEqualTo(value));
        assertThat(spec.at("/containers/0/resources/limits").fieldNames())
                .toIterable()
                .contains("cpu", "memory", "ephemeral-storage");
        assertThat(spec.toString())
                .doesNotContain(
                        "hostPath", "hostNetwork", "hostPID", "hostIPC", "secretKeyRef", "secretName", run.name());
        assertThat(spec.findValues("serviceAccountToken"))
                .singleElement()
                .extracting(token -> token.path("audience").asText())
                .isEqualTo("paddock-runner");
    }

    @Test
    void operatorMakesARestrictedNamespaceWithAQuota(TestOrg org) {
        var namespace = new Resource("v1", "Namespace", "", org.namespace() + "-made");

        org.set("namespace: " + namespace.name()).apply().awaitReady();

        try {
            JsonNode labels = namespace.get().at("/metadata/labels");
            assertThat(labels.path("paddock.dev/org").asText()).isEqualTo(org.name());
            assertThat(labels.path("pod-security.kubernetes.io/enforce").asText())
                    .isEqualTo("restricted");
            assertThat(Kube.get("/api/v1/namespaces/" + namespace.name() + "/resourcequotas")
                            .path("items"))
                    .hasSize(1);
        } finally {
            org.resource().delete();
            org.resource().awaitGone();
            namespace.delete();
        }
    }

    @Test
    void orgTakesOverNoNamespaceThatLacksItsLabel(TestOrg org, TestOrg owner) {
        JsonNode ready = org.set("namespace: " + owner.namespace()).apply().awaitNotReady();

        assertThat(ready.path("message").asText()).contains(owner.namespace());
        assertThat(owner.list("rbac.authorization.k8s.io/v1", "RoleBinding")).isEmpty();
        owner.apply().awaitReady();
    }

    @Test
    void orgChoosesTheRuntimeAndPlacementOfItsPods(TestOrg org) {
        Resource runtime =
                Kube.create(new Resource("node.k8s.io/v1", "RuntimeClass", "", org.name()).with("handler: runc"));
        try {
            org.set("""
                    pods:
                      runtimeClassName: %s
                      nodeSelector: {kubernetes.io/os: linux}
                      tolerations: [{key: example.com/sandbox, operator: Exists, effect: NoSchedule}]
                      imagePullSecrets: [{name: registry}]
                    """.formatted(runtime.name())).withToolbox();

            JsonNode spec =
                    org.run(exec("sleep", "250")).awaitDispatch(1).pod().get().path("spec");

            assertThat(spec.path("runtimeClassName").asText()).isEqualTo(runtime.name());
            assertThat(spec.path("nodeSelector").path("kubernetes.io/os").asText())
                    .isEqualTo("linux");
            assertThat(Json.texts(spec.path("tolerations"), "key")).contains("example.com/sandbox");
            assertThat(Json.texts(spec.path("imagePullSecrets"), "name")).containsExactly("registry");
        } finally {
            runtime.delete();
        }
    }

    @Test
    void admissionRefusesEveryWayIntoARunnerButNotIntoAnotherPod(TestOrg org, Witness witness) {
        Resource runner =
                org.withToolbox().run(exec("sleep", "250")).awaitDispatch(1).pod();
        Resource other = witness.pod();

        for (Function<Resource, Command> way :
                List.<Function<Resource, Command>>of(PodIT::execInto, PodIT::proxyTo, PodIT::addContainer)) {
            assertThat(way.apply(runner).failed()).contains("ValidatingAdmissionPolicy");
            way.apply(other).succeeded();
        }
        // These two would stay open. Past admission, a plain request is told to upgrade its connection.
        for (String stream : List.of("/attach?stdout=true", "/portforward?ports=" + Witness.PORT)) {
            assertThat(request(runner, stream).failed()).contains("ValidatingAdmissionPolicy");
            assertThat(request(other, stream).failed()).contains("Upgrade request required");
        }
    }

    private static Command execInto(Resource pod) {
        return kubectl("exec", "--namespace", pod.namespace(), pod.name(), "--", "/runtime/bin/true");
    }

    private static Command proxyTo(Resource pod) {
        return request(pod, ":" + Witness.PORT + "/proxy/");
    }

    private static Command addContainer(Resource pod) {
        return kubectl(
                "debug",
                "--namespace",
                pod.namespace(),
                pod.name(),
                "--profile=restricted",
                "--image=" + Manifest.toolboxImage(),
                "--",
                "/runtime/bin/true");
    }

    private static Command request(Resource pod, String suffix) {
        return kubectl("get", "--raw", pod.collection() + "/" + pod.name() + suffix);
    }
}
