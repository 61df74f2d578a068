package dev.paddock.e2e.image;

import static dev.paddock.e2e.harness.Kube.kubectl;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.CliImage;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.User;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

@ClusterTest
class DoctorIT {

    @Test
    void exampleCronJobPassesWithNothingSkipped(TestOrg org) throws IOException {
        String home = TestOrg.uniqueName("doctor");
        String example = Files.readString(Env.file("examples/doctor/cronjob.yaml"))
                .replace("CLI_IMAGE", CliImage.pushed())
                .replace("acme", org.name())
                .replaceAll("paddock-doctor(?!-)", home);
        org.withToolbox();
        try {
            Command.run(example, List.of("kubectl", "apply", "-f", "-")).succeeded();
            kubectl("create", "job", "now", "--from=cronjob/doctor", "--namespace", home)
                    .succeeded();

            JsonNode job = new Resource("batch/v1", "Job", home, "now")
                    .await(
                            "finished",
                            object -> object.path("status").has("succeeded")
                                    || object.path("status").has("failed"));

            assertThat(kubectl("logs", "job/now", "--namespace", home).succeeded())
                    .containsPattern("network +NetworkPolicy keeps the runner from the canary +ok\n")
                    .containsPattern("Passed: \\d+ ok \\(Org " + org.name());
            assertThat(job.at("/status/succeeded").asInt()).isOne();
        } finally {
            Command.run(example, List.of("kubectl", "delete", "--wait=false", "-f", "-"));
        }
    }

    @Test
    void doctorOfAnAgentFailsWhereNetworkPolicyIsIgnoredAndSaysSo(TestOrg org) throws IOException {
        org.withToolbox().ignoreNetworkPolicy(true);

        Path kubeconfig = agentsKubeconfig(org);

        // The verdict comes at the start timeout, so a short one is tried first. A busy node needs longer.
        Command doctor = doctor(org, kubeconfig, 6);
        if (doctor.stdout().contains("start_timeout")) {
            doctor = doctor(org, kubeconfig, 90);
        }

        assertThat(doctor.exitCode()).as("%s", doctor).isOne();
        JsonNode checks = Json.parse(doctor.stdout()).path("checks");
        assertThat(Json.where(checks, "result", "gap"))
                .as("%s", doctor)
                .singleElement()
                .extracting(check -> check.path("detail").asText())
                .asString()
                .contains("doesn't enforce NetworkPolicy", "network_policy_not_enforced");
        assertThat(Json.where(checks, "result", "ok"))
                .extracting(check -> check.path("check").asText())
                .containsExactly("a run can't name another requester");
    }

    /** The pod is the test's own and has none of a runner's guards. The limit on processes depends on the node. */
    @Test
    void eachProbeFindsItsGapInAnUnconfinedPod(TestOrg org) throws IOException {
        List<String> probes = List.of(
                "not_root",
                "no_capabilities",
                "read_only_root",
                "no_api_token",
                "clean_environment",
                "token_unreadable",
                "writes_confined",
                "unlisted_program",
                "written_program",
                "shell_untouchable",
                "dangerous_calls",
                "no_sockets",
                "no_survivor");
        String driver = """
                import os, subprocess, sys, time
                os.mkdir('logs')
                open('probes.py', 'w').write(sys.argv[1])
                start = lambda probe: subprocess.Popen([sys.executable, 'probes.py', probe])
                parent = start('overstay')
                while not os.path.exists('logs/lock'): time.sleep(0.1)
                parent.kill()
                for probe in reversed(sys.argv[2:]): print(probe, start(probe).wait())
                """;
        org.resource("v1", "ServiceAccount", "default").await("created", account -> !account.isMissingNode());
        ObjectNode object = org.resource("v1", "Pod", "unconfined").with("""
                spec:
                  restartPolicy: Never
                  securityContext: {runAsUser: 0, seccompProfile: {type: Unconfined}}
                  volumes: [{name: token, projected: {sources: [{serviceAccountToken: {path: token, audience: test}}]}}]
                  containers:
                    - name: python
                      image: %s
                      workingDir: /workspace
                      volumeMounts: [{name: token, mountPath: /run/paddock}]
                      resources: {requests: {cpu: 200m}}
                """.formatted(Manifest.toolboxImage()));
        var command = object.withArray("/spec/containers/0/command")
                .add("/runtime/bin/python")
                .add("-c")
                .add(driver)
                .add(Files.readString(Env.file("cli/src/main/resources/dev/paddock/cli/doctor/probes.py")));
        probes.forEach(command::add);

        Resource pod = Kube.create(object);
        pod.await("finished", state -> state.at("/status/phase").asText().matches("Succeeded|Failed"));

        assertThat(kubectl("logs", pod.name(), "--namespace", pod.namespace())
                        .succeeded()
                        .lines())
                .containsExactlyInAnyOrderElementsOf(
                        probes.stream().map(probe -> probe + " 42").toList());
    }

    private static Command doctor(TestOrg org, Path kubeconfig, int startSeconds) {
        return Command.run(
                "paddock",
                "doctor",
                "--org=" + org.name(),
                "--kubeconfig=" + kubeconfig,
                "--start-timeout=" + startSeconds,
                "-o",
                "json");
    }

    /** Someone who holds {@code paddock-agent} in this Org and nothing else. */
    private static Path agentsKubeconfig(TestOrg org) throws IOException {
        Resource account = org.serviceAccount("paddock-agent");
        User.of(account).awaitRight("create", "sandboxruns.paddock.dev", org.namespace());
        JsonNode config = Json.parse(kubectl("config", "view", "--minify", "--flatten", "--output=json")
                .succeeded());
        config.withObject("/users/0").putObject("user").put("token", TestOrg.token(account));
        return Files.writeString(Env.scratch().resolve("kubeconfig"), config.toString());
    }
}
