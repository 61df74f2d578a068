package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static dev.paddock.e2e.shell.Results.denied;
import static dev.paddock.e2e.shell.Results.failed;
import static dev.paddock.e2e.shell.Results.ok;
import static dev.paddock.e2e.shell.Results.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Operations;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The guarantees that any capability runtime must show, as far as they are the shell's. {@link RelayTest} has one more. */
class RequiredTest extends OnEachKernel {

    @Test
    void pathTraversalDenial() {
        write("../secret", "outside");
        write("inputs/a", "inside");
        Shell shell = shell();

        for (String path : List.of("../secret", "inputs/../../secret", "/workspace/../secret", "inputs/../inputs/a")) {
            denied(shell.op("artifact_read", "path: " + path), "path_outside_workspace");
            denied(shell.op("artifact_list", "path: " + path), "path_outside_workspace");
            denied(shell.op("artifact_write", "{path: %s, content: x}".formatted(path)), "path_outside_workspace");
            denied(shell.python("", "cwd: " + path), "path_outside_workspace");
        }
        assertGuarded(shell, "open('../secret').read()");
        assertThat(ok(shell.op("artifact_read", "path: inputs/a"))
                        .get("content")
                        .asText())
                .isEqualTo("inside");
    }

    @Test
    void symlinkEscapeDenial() throws IOException {
        Path secret = write("../secret", "outside");
        write("inputs/a", "inside");
        Files.createSymbolicLink(workspace.resolve("outputs/absolute"), secret);
        Files.createSymbolicLink(workspace.resolve("outputs/relative"), Path.of("../../secret"));
        Files.createSymbolicLink(workspace.resolve("outputs/up"), Path.of("../.."));
        Files.createSymbolicLink(workspace.resolve("outputs/inner"), Path.of("../inputs"));
        Shell shell = shell();

        for (String path : List.of("outputs/absolute", "outputs/relative", "outputs/up/secret")) {
            denied(shell.op("artifact_read", "path: " + path), "path_outside_workspace");
            denied(shell.op("artifact_write", "{path: %s, content: x}".formatted(path)), "path_outside_workspace");
            assertGuarded(shell, "open('%s').read()".formatted(path));
        }
        denied(shell.op("artifact_list", "path: outputs/up"), "path_outside_workspace");
        denied(shell.python("", "cwd: outputs/up"), "path_outside_workspace");
        denied(shell.op("artifact_write", "{path: outputs/inner/a, content: x}"), "path_not_writable");
        assertThat(secret).hasContent("outside");
        assertThat(ok(shell.op("artifact_read", "path: outputs/inner/a"))
                        .get("content")
                        .asText())
                .isEqualTo("inside");
    }

    @Test
    void absolutePathDenial() {
        Path secret = write("../secret", "outside");
        write("inputs/a", "inside");
        Shell shell = shell();

        for (String path : List.of(secret.toString(), "/etc/passwd", "/", "/workspaces/a", "//proc/self/environ")) {
            denied(shell.op("artifact_read", "path: " + path), "path_outside_workspace");
            denied(shell.op("artifact_list", "path: " + path), "path_outside_workspace");
        }
        denied(shell.op("artifact_write", "{path: %s, content: x}".formatted(secret)), "path_outside_workspace");
        assertGuarded(shell, "open('/etc/passwd').read()");
        ok(shell.op("artifact_read", "path: /workspace/inputs/a"));
    }

    @Test
    void writeOutsideWorkspaceDenial() {
        Shell shell = shell();

        for (String place : List.of("..", "inputs")) {
            for (String act : List.of(
                    "open(p + '/new', 'w')",
                    "open(f, 'a')",
                    "os.truncate(f, 0)",
                    "os.open(f, os.O_RDONLY | os.O_TRUNC)",
                    "os.mkdir(p + '/folder')",
                    "os.symlink('x', p + '/link')",
                    "os.unlink(f)",
                    "os.rename(f, 'outputs/moved')",
                    "os.link(f, 'outputs/linked' + str(len(p)))",
                    "os.chmod(f, 0o666)",
                    "os.utime(f, (0, 0))")) {
                write(place + "/file", "precious");
                assertGuarded(shell, "import os; p = '%s'; f = p + '/file'; %s".formatted(place, act));
            }
        }
        denied(shell.op("artifact_write", "{path: inputs/file, content: x}"), "path_not_writable");
    }

    @Test
    void envContainsNoSecrets() {
        Shell shell = shell();

        String environment = stdout(shell.ask(Operations.exec("env").put("runId", "run_456")));

        assertThat(environment.lines())
                .containsExactlyInAnyOrder(
                        "PATH=" + Programs.toolbox() + "/bin",
                        "HOME=/runtime/home",
                        "TMPDIR=" + workspace + "/tmp",
                        "RUN_ID=run_456",
                        "LANG=C.UTF-8");
        String read = "print(open('/proc/%d/environ').read())"
                .formatted(shell.process().pid());
        assertThat(shell.python(read).toString()).contains("PermissionError").doesNotContain(Shell.SECRET);
        if (Pod.ROOT) { // the shell isn't dumpable, so only root can see that the secret is there
            assertThat(unconfined(read)).contains(Shell.SECRET);
        }
    }

    @Test
    void rawShellStringUnsupported() {
        Shell shell = shell();

        assertThat(denied(shell.ask("{\"cmd\": \"echo a > outputs/a\"}"), "invalid_request"))
                .contains("cmd");
        assertThat(denied(shell.op("exec_argv", "cmd: echo a"), "invalid_request"))
                .contains("args.cmd");
        assertThat(denied(shell.op("exec_argv", "argv: echo a"), "invalid_request"))
                .contains("array");
        denied(shell.exec("echo a > outputs/a"), "executable_not_allowed");
        denied(shell.exec("sh", "-c", "echo a"), "executable_not_allowed");
        assertThat(stdout(shell.exec("echo", "$(id)", "*", "$HOME", "|", ">", "outputs/a")))
                .isEqualTo("$(id) * $HOME | > outputs/a\n");
        assertThat(workspace.resolve("outputs")).isEmptyDirectory();
    }

    @Test
    void unknownExecutableDenied() {
        Shell shell = shell();
        for (String name :
                List.of("ls", Programs.toolbox() + "/bin/ls", "/runtime/bin/ls", "", "/runtime/bin/../bin/cat")) {
            denied(shell.exec(name), "executable_not_allowed");
        }
        ok(shell("allowedExecutables: [ls]").exec("ls"));
        ok(shell("allowedExecutables: [ls]").exec("/runtime/bin/ls"));
    }

    @Test
    void timeoutKillsProcessTree() throws IOException {
        String marker = UUID.randomUUID().toString();
        String detach = """
                import os, signal, time  # %s
                signal.signal(signal.SIGTERM, signal.SIG_IGN)
                if os.fork() == 0:
                    os.setsid()
                    if os.fork() == 0:
                        open('logs/detached', 'w').write(str(os.getpid()))
                        time.sleep(60)
                    os._exit(0)
                """.formatted(marker);
        Path detached = workspace.resolve("logs/detached");
        Shell shell = shell();

        // On a busy machine the time may be up before Python has started.
        for (int timeout = 300; !Files.exists(detached); timeout *= 2) {
            JsonNode result = shell.python(detach + "time.sleep(60)", "timeoutMs: " + timeout);
            failed(result, "timeout");
            assertThat(result.get("durationMs").asInt()).isBetween(timeout, 50_000);
            assertThat(Programs.running(marker)).isFalse();
        }

        Files.delete(detached);
        unconfined(detach);
        eventually("the grandchild").until(() -> Files.exists(detached) && Files.size(detached) > 0);
        assertThat(Programs.running(marker)).isTrue();
        ProcessHandle.of(Long.parseLong(Files.readString(detached)))
                .orElseThrow()
                .destroyForcibly();
    }

    @Test
    void outputCapEnforced() {
        Shell shell = shell("maxOutputBytes: 2000");
        String print = "import os; os.write(1, b'o' * 600); os.write(2, b'e' * 400)";

        assertThat(stdout(shell.python(print, "maxOutputBytes: 1000"))).hasSize(600);
        JsonNode cut = shell.python(print, "maxOutputBytes: 999");
        failed(cut, "output_limit_exceeded");
        assertThat(cut.get("stdout").asText() + cut.get("stderr").asText()).hasSize(999);
        assertThat(cut.get("truncated").asBoolean()).isTrue();

        JsonNode endless = shell.python("while True: print('y' * 999)", "maxOutputBytes: 9000000");
        assertThat(failed(endless, "output_limit_exceeded"))
                .as("the manifest's cap")
                .contains("2000");
    }

    @Test
    void networkDeniedInNetworkOff() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        int tcp = closeAfter(new ServerSocket(0, 8, loopback)).getLocalPort();
        int udp = closeAfter(new DatagramSocket(0, loopback)).getLocalPort();
        Path unix = folder.resolve("socket");
        closeAfter(ServerSocketChannel.open(StandardProtocolFamily.UNIX)).bind(UnixDomainSocketAddress.of(unix));
        Shell shell = shell("", "--mode", "workspace-write", "--mode", "network-off");

        for (String act : List.of(
                "socket().connect(('127.0.0.1', %d))".formatted(tcp),
                "socket(type=SOCK_DGRAM).sendto(b'x', ('127.0.0.1', %d))".formatted(udp),
                "socket(AF_NETLINK, SOCK_RAW)",
                "socket(AF_UNIX).connect('%s')".formatted(unix))) {
            assertGuarded(shell, "from socket import *; " + act);
        }
        for (String network : List.of("proxy-only", "allowlist", "full")) {
            assertThat(denied(shell.python("", "network: " + network), "network_not_allowed"))
                    .contains("network-off");
        }
    }

    @Test
    void deniedOperationsEmitEvents() {
        JsonNode result =
                shell().ask(Operations.op("artifact_read", "path: ../a").put("id", "op_123"));

        denied(result, "path_outside_workspace");
        assertThat(result.get("id").asText()).isEqualTo("op_123");
        assertThat(result.get("eventType").asText()).isEqualTo("sandbox.exec.denied");
    }

    @Test
    void successfulOperationsCreateArtifactsAndEvents() {
        JsonNode result = ok(shell().python("open('outputs/a', 'w').write('abc'); open('tmp/b', 'w')"));

        assertThat(result.get("eventType").asText()).isEqualTo("sandbox.exec.finished");
        assertThat(result.get("exitCode").asInt(-1)).isZero();
        assertThat(result.get("artifacts"))
                .containsExactly(yaml("{path: outputs/a, size: 3}").put("hash", Hashes.of("abc")));
    }
}
