package dev.paddock.e2e.doors;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Agent;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.User;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The CLI as a whole process, for someone who has only {@code paddock-agent} in one Org. */
@ClusterTest
class CliIT {

    static List<String> line(Path kubeconfig, String words, String... argv) {
        return Stream.of(
                        Stream.of("env", "--default-signal=INT", "KUBECONFIG=" + kubeconfig, "paddock"),
                        Stream.of(words.split(" ")),
                        Stream.of(argv))
                .flatMap(each -> each)
                .toList();
    }

    static Command paddock(Path kubeconfig, String words, String... argv) {
        return Command.run("", line(kubeconfig, words, argv));
    }

    @Test
    void runTakesAFolderPassesOutputOnAndLeavesRecords(TestOrg org) throws IOException {
        Path config = Agent.of(org.withToolbox()).kubeconfig();
        Path folder = Env.scratch();
        byte[] csv = "\u00ef\u00bb\u00bfname\r\nZo\u00eb\r\n".getBytes(ISO_8859_1);
        Files.write(Files.createDirectories(folder.resolve("data/deep")).resolve("a.csv"), csv);
        Files.writeString(folder.resolve("main.py"), """
                import os, sys
                os.mkdir("outputs/deep")
                open("outputs/deep/copy.csv", "wb").write(open("inputs/deep/a.csv", "rb").read())
                print(sys.stdin.read() * 50000, end="")
                print("warned", file=sys.stderr)
                sys.exit(7)
                """);

        Command ran = Command.run(
                "é\n",
                line(
                        config,
                        "run --manifest toolbox --mode workspace-write --name copy -i --input inputs=%1$s/data --input main.py=%1$s/main.py --output-dir %1$s/out -- python main.py"
                                .formatted(folder)));

        assertThat(ran.exitCode()).as(ran.stderr()).isEqualTo(7);
        assertThat(ran.stderr()).endsWith("warned\n");
        assertThat(ran.stdout()).isEqualTo("é\n".repeat(50_000));
        assertThat(folder.resolve("out/outputs/deep/copy.csv")).hasBinaryContent(csv);

        assertThat(paddock(config, "runs --since 1h").succeeded())
                .containsPattern("copy +toolbox +Failed +exit_nonzero");
        assertThat(Json.parse(paddock(config, "runs -A -o json --runner-hash " + Manifest.toolboxHash())
                                .succeeded())
                        .path("org")
                        .asText())
                .isEqualTo(org.name());
        assertThat(paddock(config, "events copy -o json").succeeded().lines().map(Json::parse))
                .containsExactlyElementsOf(new Run(org, org.resource(Resource.PADDOCK, "SandboxRun", "copy")).events());
        assertThat(paddock(config, "artifacts copy --output-dir " + folder + "/again")
                        .succeeded())
                .contains("outputs/deep/copy.csv", Hashes.of(csv));
        assertThat(folder.resolve("again/outputs/deep/copy.csv")).hasBinaryContent(csv);
        assertThat(paddock(config, "events copy --org acme").failed()).contains("may not get");
    }

    @Test
    void aClientCertificateAndAnExecPluginWorkLikeAToken(TestOrg org) throws IOException {
        Agent agent = Agent.of(org.withToolbox());
        JsonNode credential =
                yaml("{apiVersion: client.authentication.k8s.io/v1, kind: ExecCredential, status: {token: %s}}"
                        .formatted(TestOrg.token(agent.account())));
        Path plugin = agent.kubeconfig(yaml(
                "exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: echo, args: ['%s']}"
                        .formatted(credential)));
        Path file = Files.writeString(
                Env.scratch().resolve("run.json"),
                org.runObject("", exec("echo", "one"), exec("echo", "two")).toString());

        JsonNode ended = Json.parse(paddock(plugin, "run -o json -f " + file).succeeded());
        assertThat(Json.texts(ended.at("/status/operations"), "stdout")).containsExactly("one\n", "two\n");
        assertThat(ended.at("/spec/requestedBy").asText())
                .isEqualTo(User.of(agent.account()).name());

        Command refused =
                paddock(agent.kubeconfig(certificate(org)), "run --manifest toolbox --org " + org.name() + " -- rm x");
        assertThat(refused.exitCode()).isEqualTo(125);
        assertThat(refused.stderr()).contains("executable_not_allowed", "it allows");
    }

    /** Credentials of a new user with {@code paddock-agent}. */
    private static JsonNode certificate(TestOrg org) {
        String name = TestOrg.uniqueName("person");
        Path key = Env.scratch().resolve("key");
        String request = Command.run(
                        "openssl",
                        "req",
                        "-new",
                        "-newkey",
                        "ec",
                        "-pkeyopt",
                        "ec_paramgen_curve:P-256",
                        "-nodes",
                        "-subj",
                        "/CN=" + name,
                        "-keyout",
                        key.toString())
                .succeeded();
        Resource signing = Kube.create(new Resource("certificates.k8s.io/v1", "CertificateSigningRequest", "", name)
                .with(
                        "spec: {signerName: kubernetes.io/kube-apiserver-client, usages: [client auth], expirationSeconds: 3600, request: %s}"
                                .formatted(Base64.getEncoder().encodeToString(request.getBytes(UTF_8)))));
        kubectl("certificate", "approve", name).succeeded();
        kubectl(
                        "create",
                        "rolebinding",
                        name,
                        "--clusterrole=paddock-agent",
                        "--user=" + name,
                        "--namespace",
                        org.namespace())
                .succeeded();
        new User(name).awaitRight("create", "sandboxruns.paddock.dev", org.namespace());
        JsonNode issued =
                signing.await("issued", object -> object.path("status").has("certificate"));
        signing.delete();
        return yaml("").put("client-key", key.toString())
                .set("client-certificate-data", issued.at("/status/certificate"));
    }

    @Test
    void aRunSaysWhatItWaitsForAndCtrlCCancelsIt(TestOrg org) {
        Kube.create(org.object()).awaitReady();
        Agent agent = Agent.of(org);
        Path config = agent.kubeconfig();
        var run = new Run(org, org.resource(Resource.PADDOCK, "SandboxRun", "long"));

        try (var cli = Background.start(
                line(config, "run --manifest toolbox --name long --org " + org.name() + " -- sleep 200"))) {
            cli.awaitOutput("run long is waiting: ");
            Kube.create(org.toolbox().sign().object());
            run.awaitDispatch(1);
            Command.run("sh", "-c", "kill -INT " + cli.process().pid()).succeeded();

            assertThat(cli.awaitExit()).isEqualTo(130);
            assertThat(cli.output()).containsOnlyOnce("run long is Cancelled");
            run.await("Cancelled", "cancelled");
        }

        Run open = agent.open("runnerManifest: absent");
        try (var events = Background.start(line(config, "events --follow " + open.name()))) {
            assertThat(paddock(config, "cancel " + open.name()).succeeded()).contains("is Cancelled");
            assertThat(events.awaitExit()).isZero();
            assertThat(events.output()).contains("Cancelled");
        }
    }

    @Test
    void aRunCannotDriveTheTerminal(TestOrg org) {
        Path config = Agent.of(org.withToolbox()).kubeconfig();
        List<String> line = line(config, "run --manifest toolbox -- python -c", "print('a\\x1b]0;title\\x07\\tb')");
        List<String> terminal = List.of(
                Env.get("PADDOCK_RUNNER_FROM") + "/bin/python", "-c", "import pty, sys; pty.spawn(sys.argv[1:])");

        assertThat(Command.run("", line).succeeded()).isEqualTo("a\033]0;title\007\tb\n");
        assertThat(Command.run(
                                "",
                                Stream.concat(terminal.stream(), line.stream()).toList())
                        .succeeded())
                .contains("a\\u001b]0;title\\u0007\tb")
                .doesNotContain("\033");
    }
}
