package dev.paddock.e2e.operating;

import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.CliImage;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code examples/gitops}, as far as it goes without Flux's and Argo CD's controllers. */
@ClusterTest
class GitOpsIT {
    private static final Path EXAMPLE = Env.file("examples/gitops");

    @Test
    void twoOrgsComeUpFromOneApplyAndTheScheduledRunRuns(TestOrg billing, TestOrg research) throws Exception {
        Path repository = signedCopy(billing, research);
        String built = Command.run("kustomize", "build", repository + "/orgs").succeeded();
        String byFlux = Command.run(
                        "flux",
                        "build",
                        "kustomization",
                        "paddock-orgs",
                        "--dry-run",
                        "--path=" + repository + "/orgs",
                        "--kustomization-file=" + repository + "/flux/orgs.yaml")
                .succeeded();
        assertThat(Json.documents(byFlux).stream().map(object -> object.path("spec")))
                .containsExactlyInAnyOrderElementsOf(Json.documents(built).stream()
                        .map(object -> object.path("spec"))
                        .toList());

        var jobs = new Resource("v1", "Namespace", "", billing.name() + "-jobs");
        try {
            Command.run(byFlux, List.of("kubectl", "apply", "--server-side", "-f", "-"))
                    .succeeded();
            kubectl("create", "job", "now", "--from=cronjob/nightly", "--namespace", jobs.name())
                    .succeeded();
            var smokeTest = new Run(research, research.resource(Resource.PADDOCK, "SandboxRun", "smoke-test-1"));
            assertThat(smokeTest.awaitSuccess().stdout(1)).isEqualTo("42\n");
            JsonNode job = new Resource("batch/v1", "Job", jobs.name(), "now")
                    .await("finished", object -> object.path("status").has("conditions"));
            assertThat(kubectl("logs", "job/now", "--namespace", jobs.name()).succeeded())
                    .contains("the report is written");
            assertThat(job.at("/status/failed").asInt()).isZero();

            // Nothing that the operator has done is drift.
            Command.run(byFlux, List.of("kubectl", "diff", "--server-side", "-f", "-"))
                    .succeeded();
        } finally {
            jobs.delete();
        }
    }

    /** The example under the tests' own names, filled in and signed as its page says. */
    private static Path signedCopy(TestOrg billing, TestOrg research) throws IOException {
        Path copy = Env.scratch();
        Command.run("cosign", "generate-key-pair", "--output-key-prefix", copy + "/cosign")
                .succeeded();
        String key = Json.tree(Files.readString(copy.resolve("cosign.pub"))).toString();
        String cli = CliImage.pushed();
        try (var files = Files.walk(EXAMPLE)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path target = copy.resolve(EXAMPLE.relativize(file));
                Files.createDirectories(target.getParent());
                Files.writeString(
                        target,
                        Files.readString(file)
                                .replaceAll("(?<!\\[)billing", billing.name())
                                .replaceAll("research(?!])", research.name())
                                .replace("PUBLIC_KEY", key)
                                .replace(
                                        "registry.example.com/paddock/cli, newTag: VERSION",
                                        "'" + cli.replace("@", "', digest: '") + "'"));
            }
        }
        Command.run(
                        "bash",
                        "-euc",
                        "cd '%s'\n%s".formatted(copy, Page.read("gitops").script()))
                .succeeded();
        return copy;
    }

    @Test
    void healthRulesReadLiveResources(TestOrg org) throws Exception {
        org.set("policy: {rules: [{name: ask, when: 'op == \"artifact_list\"', effect: RequireApproval}]}")
                .withToolbox();
        Run good = org.run(exec("true"));
        Run asking = org.run(op("artifact_list", "path: outputs"));
        Run early = org.run("runnerManifest: later", exec("true"));
        Run refused = org.run("sandboxModes: [danger-full-access]", exec("true"));
        Resource forged = Kube.create(org.manifest("forged").signature("AAAA").object());
        forged.awaitNotReady();

        assertThat(Health.of(org.object())).isEqualTo("Progressing InProgress");
        assertThat(Health.of(org.resource().get())).isEqualTo("Healthy Current");
        assertThat(Health.of(org.resource(Resource.PADDOCK, "RunnerManifest", "toolbox")
                        .get()))
                .isEqualTo("Healthy Current");
        assertThat(Health.of(forged.get())).isEqualTo("Degraded InProgress");
        assertThat(health(early, "Pending", "manifest_not_found")).isEqualTo("Progressing InProgress");
        assertThat(health(refused, "Rejected", "sandbox_mode_not_allowed")).isEqualTo("Degraded Failed");
        assertThat(health(good, "Succeeded", "")).isEqualTo("Healthy Current");
        assertThat(health(asking, "AwaitingApproval", "")).isEqualTo("Suspended InProgress");

        org.resource().patch("spec: {signers: []}");
        assertThat(Health.of(org.resource().awaitReady())).isEqualTo("Degraded InProgress");
        org.resource().patch("spec: {suspend: true}");
        org.resource().awaitNotReady();
        assertThat(Health.of(org.resource().get())).isEqualTo("Suspended InProgress");
    }

    private static String health(Run run, String phase, String reason) throws Exception {
        return Health.of(run.await(phase, reason).resource().get());
    }

    @Test
    void fluxsOwnSchemasAcceptItsObjects() throws IOException {
        // Under a group of their own, so that a Flux on the cluster is left alone.
        String group = TestOrg.uniqueName("flux") + ".test";
        List<JsonNode> definitions = Json.documents(
                Command.run("flux", "install", "--export").succeeded().replace("toolkit.fluxcd.io", group));
        for (String file : List.of("flux/operator.yaml", "flux/orgs.yaml")) {
            for (JsonNode object : Json.documents(Files.readString(EXAMPLE.resolve(file))
                    .replace("toolkit.fluxcd.io", group)
                    .replace("namespace: flux-system", "namespace: default"))) {
                Resource definition = Kube.create(definitions.stream()
                        .filter(each -> each.at("/spec/names/kind").equals(object.path("kind")))
                        .findAny()
                        .orElseThrow());
                try {
                    eventually("its CRD to accept " + Resource.of(object))
                            .untilAsserted(() -> tryOut(object).succeeded());
                    ObjectNode misspelt = object.deepCopy();
                    misspelt.withObjectProperty("spec").put("intervall", "1h");
                    assertThat(tryOut(misspelt).failed()).contains("intervall");
                } finally {
                    definition.delete();
                }
            }
        }
    }

    private static Command tryOut(JsonNode object) {
        return kubectl(object, "create", "--dry-run=server", "-f", "-");
    }

    @Test
    void chartRendersWithEitherToolsValues() throws IOException {
        for (String file : List.of("flux/operator.yaml", "argocd/operator.yaml")) {
            JsonNode release =
                    Json.documents(Files.readString(EXAMPLE.resolve(file))).getLast();
            JsonNode values = release.path("spec").has("values")
                    ? release.at("/spec/values")
                    : release.at("/spec/source/helm/valuesObject");

            assertThat(Command.run(
                                    values.toString(),
                                    List.of(
                                            "helm",
                                            "template",
                                            Env.file("helm/paddock").toString(),
                                            "--values=-"))
                            .succeeded())
                    .contains("image: \"registry.example.com/paddock/operator:");
        }
    }
}
