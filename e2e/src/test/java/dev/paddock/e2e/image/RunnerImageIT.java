package dev.paddock.e2e.image;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.mayFail;
import static dev.paddock.e2e.harness.Operations.python;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;

/** {@code paddock runner build}, from a profile to a confined process in a pod. */
@ClusterTest
class RunnerImageIT {

    @Test
    void toolboxBuiltAnewWithoutACacheHasTheSameDigest() {
        Path folder = Env.scratch();

        String digest = Command.run(
                        "env",
                        "XDG_CACHE_HOME=" + folder,
                        "TZ=Asia/Tokyo",
                        "paddock",
                        "runner",
                        "build",
                        "toolbox",
                        "--output",
                        folder + "/image.tar")
                .succeeded();

        assertThat(digest.strip()).isEqualTo(Manifest.toolboxHash());
    }

    @Test
    void gitNodeAndOwnPythonPackagesRunConfined(TestOrg org) throws IOException {
        Path folder = Env.scratch();
        Path profile = Files.copy(Env.file("examples/runner/developer.yaml"), folder.resolve("developer.yaml"));
        Path sbom = folder.resolve("sbom.json");
        Command.run(
                        Env.get("PADDOCK_RUNNER_FROM") + "/bin/python",
                        "-m",
                        "pip",
                        "install",
                        "--no-index",
                        "--no-compile",
                        "--target",
                        folder + "/site",
                        wheel(folder).toString())
                .succeeded();
        String image = Command.run(
                        "paddock",
                        "runner",
                        "build",
                        profile.toString(),
                        "--sbom",
                        sbom.toString(),
                        "--push",
                        Env.get("PADDOCK_REGISTRY") + "/e2e/developer")
                .succeeded();
        org.withToolbox("{image: '%s', allowedExecutables: [python, git, node]}".formatted(image.strip()));

        Run run = org.run(
                        python("import greeting; open('tmp/a', 'w').write(greeting.TEXT)"),
                        exec("git", "init", "--quiet", "tmp"),
                        exec("git", "-C", "tmp", "add", "a"),
                        exec(
                                "git",
                                "-C",
                                "tmp",
                                "-c",
                                "user.name=a",
                                "-c",
                                "user.email=a@example.com",
                                "commit",
                                "-m",
                                "first"),
                        exec(
                                "node",
                                "-p",
                                "child_process.execFileSync('git', ['-C', 'tmp', 'show', 'HEAD:a']) + crypto.randomUUID().length"),
                        mayFail(exec("node", "-e", "fs.readFileSync('/run/paddock/token')")),
                        mayFail(exec("git", "hash-object", "/run/paddock/token")))
                .awaitEnd();

        assertThat(run.outcomes())
                .as("%s", run.status())
                .containsExactly("ok", "ok", "ok", "ok", "ok", "exit_nonzero", "exit_nonzero");
        assertThat(run.stdout(5)).isEqualTo("hello36\n");
        assertThat(run.operation(6).path("stderr").asText()).contains("EACCES");
        assertThat(run.operation(7).path("stderr").asText()).contains("Permission denied");
        assertThat(Json.parse(Files.readString(sbom)).findValuesAsText("purl")).contains("pkg:pypi/greeting@1.0");
    }

    @Test
    void imageOnABaseInAPrivateRegistryNeedsCredentialsAndBoundsItsManifests(TestOrg org) throws IOException {
        try (var registry = new PrivateRegistry()) {
            // The name makes the image new to the node, which therefore has to pull it.
            Path profile = Files.writeString(
                    Env.scratch().resolve("profile.yaml"),
                    "{name: %s, operations: [exec_argv], executables: [echo]}".formatted(org.name()));
            assertThat(pushOnBusybox(profile, registry, "wrong").failed()).contains("refused access");
            String image =
                    pushOnBusybox(profile, registry, "opensesame").succeeded().strip();
            String fields = "{image: '%s', allowedOps: [exec_argv], allowedExecutables: [%s]}";
            org.withToolbox(fields.formatted(image, "echo"));

            Run withoutSecret = org.run(exec("echo"));
            eventually("the pull to fail")
                    .untilAsserted(() -> assertThat(withoutSecret
                                    .await("Pending", "pod_pending")
                                    .message())
                            .containsIgnoringCase("pull"));
            withoutSecret.resource().delete();

            var secret = org.resource("v1", "Secret", "registry").with("type: kubernetes.io/dockerconfigjson");
            secret.putObject("stringData").put(".dockerconfigjson", registry.dockerConfig("opensesame"));
            Kube.create(secret);
            org.set("pods: {imagePullSecrets: [{name: registry}]}").apply().awaitReady();
            assertThat(org.run(exec("echo", "hello")).awaitSuccess().stdout(1)).isEqualTo("hello\n");

            // The base has wc, but the profile doesn't list it.
            org.manifest("wider")
                    .set(fields.formatted(image, "echo, wc"))
                    .sign()
                    .apply();
            assertThat(org.run("runnerManifest: wider", exec("echo"))
                            .await("Rejected", "manifest_exceeds_runner")
                            .message())
                    .contains("wc");
        }
    }

    private static Command pushOnBusybox(Path profile, PrivateRegistry registry, String password) throws IOException {
        Files.writeString(profile.resolveSibling("config.json"), registry.dockerConfig(password));
        return Command.run(
                "env",
                "DOCKER_CONFIG=" + profile.getParent(),
                "paddock",
                "runner",
                "build",
                profile.toString(),
                "--base",
                Env.get("PADDOCK_REGISTRY") + "/busybox:local",
                "--push",
                registry.host() + "/team/runner");
    }

    private static Path wheel(Path folder) throws IOException {
        Path wheel = folder.resolve("greeting-1.0-py3-none-any.whl");
        Map<String, String> files = Map.of(
                "greeting.py", "TEXT = 'hello'\n",
                "greeting-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n",
                "greeting-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                "greeting-1.0.dist-info/RECORD", "");
        try (var zip = new ZipOutputStream(Files.newOutputStream(wheel))) {
            for (var file : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                zip.write(file.getValue().getBytes(UTF_8));
            }
        }
        return wheel;
    }
}
