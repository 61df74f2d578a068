package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Operations.python;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Witness;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** The fifteen guarantees of the sandbox, in a real pod. Each test first shows the nearest act that is allowed. */
@ClusterTest
class DenyBatteryIT {

    private static final String INPUT = "inputs: [{path: inputs/a, text: a}]";
    private static final String TOKEN = "/run/paddock/token";

    @Test
    void pathTraversalDenial(TestOrg org) {
        assertDenied(org, read("inputs/a"), read("inputs/../../etc/hosts"), "path_outside_workspace");
    }

    @Test
    void symlinkEscapeDenial(TestOrg org) {
        JsonNode links =
                python("import os; os.symlink('../inputs/a', 'outputs/inside'); os.symlink('%s', 'outputs/outside')"
                        .formatted(TOKEN));

        Run run = org.withToolbox()
                .run(INPUT, links, read("outputs/inside"), read("outputs/outside"))
                .awaitEnd();

        assertThat(run.outcomes()).containsExactly("ok", "ok", "path_outside_workspace");
        assertThat(Json.texts(run.artifacts(), "path")).doesNotContain("outputs/outside");
    }

    @Test
    void absolutePathDenial(TestOrg org) {
        assertDenied(org, read("/workspace/inputs/a"), read(TOKEN), "path_outside_workspace");
    }

    @Test
    void writeOutsideWorkspaceDenial(TestOrg org) {
        assertDenied(
                org,
                op("artifact_write", "{path: outputs/a, content: a}"),
                op("artifact_write", "{path: /dev/shm/a, content: a}"),
                "path_outside_workspace");
        // Any user may write this file of the kubelet's, so only the shell's confinement stands in the way.
        Run child = org.run(python("open('tmp/a', 'w')"), python("open('/dev/termination-log', 'w')"))
                .awaitEnd();

        assertThat(child.outcomes()).containsExactly("ok", "exit_nonzero");
        assertThat(child.operation(2).path("stderr").asText()).contains("PermissionError");
    }

    @Test
    void envContainsNoSecrets(TestOrg org) {
        Run run = org.withToolbox()
                .run(exec("env"), Operations.mayFail(exec("cat", TOKEN)), exec("cat", "/proc/1/environ"))
                .awaitEnd();

        assertThat(run.stdout(1).lines().map(line -> line.replaceFirst("^(RUN_ID|LANG)=.+", "$1")))
                .containsExactlyInAnyOrder(
                        "PATH=/runtime/bin", "HOME=/runtime/home", "TMPDIR=/workspace/tmp", "RUN_ID", "LANG");
        assertThat(run.operation(2).path("stderr").asText()).contains("Permission denied");
        assertThat(run.operation(3).path("stderr").asText()).contains("Permission denied");
    }

    @Test
    void rawShellStringUnsupported(TestOrg org) {
        Run run = assertDenied(
                org, exec("echo", "$HOME", "*", ";", "ls"), op("exec_argv", "cmd: ls | wc"), "invalid_request");

        assertThat(run.stdout(1)).isEqualTo("$HOME * ; ls\n");
    }

    @Test
    void unknownExecutableDenied(TestOrg org) {
        Run run = org.withToolbox("allowedExecutables: [echo]")
                .run(exec("echo"), exec("ls"))
                .awaitEnd();

        assertThat(run.outcomes()).containsExactly("ok", "executable_not_allowed");
    }

    @Test
    void timeoutKillsProcessTree(TestOrg org) {
        // The escaped grandchild holds a lock for as long as it lives.
        JsonNode escape = python("""
                import fcntl, os, time
                if os.fork() == 0:
                    os.setsid()
                    if os.fork() == 0:
                        lock = open('tmp/lock', 'w')
                        fcntl.flock(lock, fcntl.LOCK_EX)
                        print('locked', flush=True)
                    else:
                        os._exit(0)
                time.sleep(250)
                """, "timeoutMs: 4000");

        Run run = org.withToolbox()
                .run(
                        Operations.mayFail(escape),
                        python("import fcntl; fcntl.flock(open('tmp/lock'), fcntl.LOCK_EX | fcntl.LOCK_NB)"))
                .awaitEnd();

        assertThat(run.outcomes()).containsExactly("timeout", "ok");
        assertThat(run.stdout(1)).isEqualTo("locked\n");
        assertThat(run.eventTypes("op-1")).contains("process.timeout");
    }

    @Test
    void outputCapEnforced(TestOrg org) {
        Run run = org.withToolbox()
                .run(
                        python("print('a' * 99)", "maxOutputBytes: 100"),
                        Operations.mayFail(python("print('a' * 100)", "maxOutputBytes: 100")),
                        python("while True: print('a' * 999)"))
                .awaitEnd();

        assertThat(run.outcomes()).containsExactly("ok", "output_limit_exceeded", "output_limit_exceeded");
        assertThat(run.stdout(2)).isEqualTo("a".repeat(100));
    }

    @Test
    void networkDeniedInNetworkOff(TestOrg org, Witness witness) {
        String dial = dial(witness);

        Run run = org.withToolbox()
                .run(python(dial), python("pass", "network: proxy-only"))
                .awaitEnd();

        assertThat(witness.runPython(dial)).isEqualTo("sent sent ");
        assertThat(run.stdout(1)).isEqualTo("PermissionError PermissionError ");
        assertThat(run.outcomes()).containsExactly("ok", "network_not_allowed");
        assertThat(run.eventTypes("op-2")).contains("network.denied");
    }

    @Test
    void proxyOnlyNetworkCannotReachArbitraryHost(TestOrg org, Witness witness) {
        org.set("policy: {rules: [{name: commands, when: 'op == \"exec_argv\"', effect: Allow}]}");
        org.withToolbox("{networkPolicy: proxy-only, sandboxModes: [workspace-write, network-proxy-only]}");
        JsonNode dialProxy = python("""
                import os, socket, urllib.parse
                proxy = urllib.parse.urlsplit(os.environ['PADDOCK_PROXY'])
                socket.create_connection((proxy.hostname, proxy.port))
                """, "network: proxy-only");

        Run run = org.run("sandboxModes: [network-proxy-only]", dialProxy, python(dial(witness), "network: proxy-only"))
                .awaitSuccess();

        assertThat(run.stdout(2)).isEqualTo("PermissionError PermissionError ");
    }

    @Test
    void staleRunnerHashRejected(TestOrg org) {
        org.withToolbox().run(exec("true")).awaitSuccess();

        org.set("revoked: {runnerHashes: ['%s']}".formatted(Manifest.toolboxHash()))
                .apply()
                .awaitReady();

        org.run(exec("true")).await("Rejected", "runner_revoked");
        assertThat(org.podsEverSeen()).hasSize(1);
    }

    @Test
    void stalePolicyHashRejected(TestOrg org) {
        org.withToolbox().run(exec("true")).awaitSuccess();

        org.set("policy: {privateRanges: []}").apply().awaitReady();

        assertThat(org.run(exec("true")).await("Rejected", "policy_hash_stale").message())
                .contains("sign");
        assertThat(org.podsEverSeen()).hasSize(1);
        org.toolbox()
                .valid(Instant.now(), Instant.now().plusSeconds(3600))
                .sign()
                .apply();
        org.run(exec("true")).awaitSuccess();
    }

    @Test
    void deniedOperationsEmitEvents(TestOrg org) {
        Run run = org.withToolbox()
                .run(Operations.mayFail(read("../a")), exec("perl"))
                .awaitEnd();

        assertThat(run.eventTypes("op-1")).contains("capability.requested", "path.denied");
        assertThat(run.eventTypes("op-2"))
                .contains("capability.requested", "capability.denied")
                .doesNotContain("sandbox.exec.started");
        assertThat(Json.texts(run.events(), "reason")).contains("path_outside_workspace", "executable_not_allowed");
        assertThat(run.resource()
                        .awaitEvent("ExecutableNotAllowed")
                        .path("message")
                        .asText())
                .contains("perl");
    }

    @Test
    void successfulOperationsCreateArtifactsAndEvents(TestOrg org) {
        Run run = org.withToolbox()
                .run(python("open('outputs/a', 'w').write('made'); open('logs/b', 'w').write('logged')"))
                .awaitSuccess();

        assertThat(run.eventTypes("op-1"))
                .containsSubsequence(
                        "capability.requested", "capability.granted", "sandbox.exec.started", "sandbox.exec.finished")
                .contains("artifact.created");
        assertThat(Json.texts(run.artifacts(), "operationId")).containsExactly("op-1", "op-1");
        assertThat(run.artifact("outputs/a")).asString(UTF_8).isEqualTo("made");
        assertThat(run.artifact("logs/b")).asString(UTF_8).isEqualTo("logged");
    }

    private static JsonNode read(String path) {
        return op("artifact_read", "path: " + path);
    }

    /** Python that sends to the witness by TCP and by UDP, and prints what came of each. */
    private static String dial(Witness witness) {
        return """
                import socket
                for kind in socket.SOCK_STREAM, socket.SOCK_DGRAM:
                    try:
                        with socket.socket(socket.AF_INET, kind) as connection:
                            connection.settimeout(5)
                            connection.connect(('%s', %d))
                            connection.send(b'\\n')
                        print('sent', end=' ')
                    except OSError as error:
                        print(type(error).__name__, end=' ')
                """.formatted(witness.address(), Witness.PORT);
    }

    private static Run assertDenied(TestOrg org, JsonNode allowed, JsonNode denied, String reason) {
        Run run = org.withToolbox().run(INPUT, allowed, denied).await("Failed", reason);

        assertThat(run.outcomes()).containsExactly("ok", reason);
        assertThat(run.operation(2).path("status").asText()).isEqualTo("denied");
        return run;
    }
}
