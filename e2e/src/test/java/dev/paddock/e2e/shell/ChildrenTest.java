package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Waiting.eventually;
import static dev.paddock.e2e.shell.Results.denied;
import static dev.paddock.e2e.shell.Results.failed;
import static dev.paddock.e2e.shell.Results.ok;
import static dev.paddock.e2e.shell.Results.stdout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Operations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What a command can't do to get out, to stay behind, or to reach the shell. */
class ChildrenTest extends OnEachKernel {

    private static final String SYSCALL = """
            import ctypes, os
            libc = ctypes.CDLL(None, use_errno=True)
            def call(*arguments):
                return checked(libc.syscall(*[ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]))
            def checked(value):
                if value < 0: raise OSError(ctypes.get_errno(), 'refused')
                return value
            """;

    @Test
    void grandchildThatHoldsStdoutDelaysNothingAndIsGone() {
        String marker = UUID.randomUUID().toString();

        JsonNode result = shell().python("""
                import os, time  # %s
                if os.fork() == 0:
                    os.setsid()
                    time.sleep(120)
                print('done')
                """.formatted(marker));

        assertThat(stdout(result)).as("it would have timed out").isEqualTo("done\n");
        assertThat(Programs.running(marker)).isFalse();
    }

    @Test
    void killingTheShellEndsItsCommand() {
        String marker = UUID.randomUUID().toString();
        Shell shell = shell();
        shell.send(Operations.python("import os, time; os.fork(); time.sleep(120) # " + marker)
                .toString()
                .getBytes(UTF_8));
        eventually("the command").until(() -> Programs.running(marker));

        shell.process().toHandle().destroyForcibly();

        eventually("its end").atMost(Duration.ofSeconds(30)).until(() -> !Programs.running(marker));
    }

    @Test
    void killingTheReaperEndsItsCommandAndTheShellGoesOn() {
        String marker = UUID.randomUUID().toString();
        Shell shell = shell();
        var result = CompletableFuture.supplyAsync(() -> shell.python("import time; time.sleep(120) # " + marker));
        eventually("the command").until(() -> Programs.running(marker));

        shell.process().children().forEach(ProcessHandle::destroyForcibly);

        failed(result.join(), "outcome_unknown");
        assertThat(Programs.running(marker)).isFalse();
        ok(shell.exec("true"));
    }

    @Test
    void plantedProgramNeverStandsInForTheBakedOne() throws IOException {
        Path planted = Files.copy(Programs.toolbox().resolve("bin/echo"), workspace.resolve("outputs/cat"));
        write("outputs/a", "the file");
        Shell shell = shell();

        assertThat(stdout(shell.op("exec_argv", "{argv: [cat, a], cwd: outputs}")))
                .isEqualTo("the file");
        denied(shell.op("exec_argv", "{argv: [./cat, a], cwd: outputs}"), "executable_not_allowed");
        assertThat(Command.run(planted.toString(), "a").succeeded()).isEqualTo("a\n");
    }

    @Test
    void childRunsNoBinaryThatItWroteAndNoneThatIsUnlisted() {
        Path bin = Programs.toolbox().resolve("bin");
        String start = "import os, shutil; listed, unlisted = '%1$s/true', '%1$s/ls'\n".formatted(bin);
        Shell shell = shell();

        assertGuarded(shell, start + "shutil.copy(listed, 'tmp/true'); os.execv('tmp/true', ['true'])");
        assertGuarded(
                shell,
                SYSCALL + start
                        + "m = checked(libc.memfd_create(b'm', 0)); os.write(m, open(listed, 'rb').read()); os.execve(m, ['true'], {})");
        assertGuarded(shell, start + "os.execv(unlisted, ['ls'])");
        assertGuarded(shell, start + "os.execv('/bin/sh', ['sh', '-c', ''])");

        String throughLoader = start + "os.execv('%s', ['ld', unlisted])".formatted(Pod.loader());
        assertThat(shell.python(throughLoader).get("stderr").asText()).contains("Permission denied");
        unconfined(throughLoader);
        ok(shell.python(start + "os.execv(listed, ['true'])"));
    }

    @Test
    void childCannotSignalTraceInspectOrLimitOthers() throws IOException {
        Process bystander = new ProcessBuilder(Programs.toolbox() + "/bin/sleep", "120").start();
        closeAfter(bystander::destroyForcibly);
        Shell shell = shell();

        for (String act : List.of(
                "os.kill(pid, signal.SIGCONT)",
                "call(424, call(434, pid, 0), signal.SIGCONT, 0, 0)  # pidfd_send_signal, pidfd_open",
                "resource.prlimit(pid, resource.RLIMIT_NOFILE, (64, 64))",
                "os.setpriority(os.PRIO_PROCESS, pid, 19)",
                "os.sched_setaffinity(pid, os.sched_getaffinity(0))",
                "os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0))",
                "open(f'/proc/{pid}/oom_score_adj', 'w')",
                "open(f'/proc/{pid}/cmdline').read()",
                "os.readlink(f'/proc/{pid}/fd/0')")) {
            String code = SYSCALL + "import resource, signal\npid = %s\n" + act;
            assertGuarded(shell, code.formatted(bystander.pid()));
            for (Object own : List.of(shell.process().pid(), "os.getppid()")) {
                assertRefused(shell, code.formatted(own));
            }
        }
        assertGuarded(shell, SYSCALL + """
                import signal
                pid = os.fork()
                if pid == 0: signal.pause()
                traced = libc.ptrace(0x4206, pid, 0, 0)  # PTRACE_SEIZE
                os.kill(pid, signal.SIGKILL)
                checked(traced)
                """);
    }

    @Test
    void childMaySignalAndLimitItsOwn() {
        assertThat(stdout(shell().python("""
                import os, resource, subprocess
                os.nice(1)
                resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
                one, group = (subprocess.Popen(['sleep', '60'], start_new_session=True) for _ in range(2))
                one.terminate()
                os.killpg(group.pid, 9)
                print(one.wait(), group.wait())
                """))).isEqualTo("-15 -9\n");
    }

    @Test
    void filterRefusesWhatLandlockDoesNotSee() {
        Shell shell = shell();

        assertGuarded(shell, SYSCALL + "call(425, 1, ctypes.create_string_buffer(120))  # io_uring_setup");
        assertGuarded(shell, SYSCALL + "checked(libc.unshare(0x10000000))  # a user namespace");
        assertGuarded(shell, "import os; os.open('tmp/setuid', os.O_CREAT, 0o4755)");
        assertGuarded(shell, SYSCALL + "checked(libc.inotify_init())");
    }

    @Test
    void childHasNoCapabilityAndNoInheritedDescriptor() {
        assertThat(stdout(shell().python("""
                import ctypes, os
                libc, sets = ctypes.CDLL(None), (ctypes.c_uint32 * 6)(*[1] * 6)
                libc.capget((ctypes.c_uint32 * 2)(0x20080522, 0), sets)
                print(sum(sets), libc.prctl(39, 0, 0, 0, 0), [fd for fd in range(1024) if libc.fcntl(fd, 1) >= 0])
                """))).isEqualTo("0 1 [0, 1, 2]\n");
    }

    @Test
    void sandboxThatCannotBeMadeRunsNothing() {
        for (Shell shell : List.of(
                shell("", "--mode", "workspace-write", "--max-landlock-abi", "0"),
                shell("", "--mode", "workspace-write", "--max-landlock-abi", "1"),
                shell("allowedExecutables: [python, not-installed]", "--mode", "workspace-write"))) {
            assertThat(denied(shell.python("open('outputs/ran', 'w')"), "sandbox_unavailable"))
                    .containsAnyOf("Landlock", "not-installed");
            assertThat(shell.exit()).isEqualTo(1);
        }
        assertThat(workspace.resolve("outputs")).isEmptyDirectory();
    }
}
