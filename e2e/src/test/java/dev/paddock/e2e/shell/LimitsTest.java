package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Waiting.eventually;
import static dev.paddock.e2e.shell.Results.denied;
import static dev.paddock.e2e.shell.Results.failed;
import static dev.paddock.e2e.shell.Results.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Each limit gives its own reason, and the shell serves the next operation. Every act is bounded by itself. */
class LimitsTest extends OnEachKernel {

    private static final String FORK = """
            import os, time  # %s
            for _ in range(%d):
                if os.fork() == 0:
                    time.sleep(60)
                    os._exit(0)
            """;

    @Test
    void tooManyProcesses() {
        String marker = UUID.randomUUID().toString();
        Shell shell = shell("", "--processes", "10");

        ok(shell.python(FORK.formatted(marker, 9)));
        failed(shell.python(FORK.formatted(marker, 10)), "process_limit_exceeded");
        failed(shell.python(FORK.formatted(marker, 40) + "time.sleep(60)"), "process_limit_exceeded");
        failed(shell.python("""
                import threading, time
                for _ in range(20): threading.Thread(target=time.sleep, args=[60]).start()
                """), "process_limit_exceeded");

        assertThat(Programs.running(marker)).isFalse();
        ok(shell.exec("true"));
    }

    @Test
    void fullDisk() {
        for (String act : List.of(
                "open('tmp/one', 'wb').write(bytes(3_000_000))",
                "for i in range(30): open(f'tmp/{i}', 'wb').write(bytes(100_000))",
                "for i in range(3000): open(f'tmp/{i}', 'wb')",
                """
                import tempfile, time
                nameless = [tempfile.TemporaryFile() for _ in range(3)]
                for file in nameless: file.write(bytes(800_000))
                time.sleep(PAUSE)
                """)) {
            Shell limited = shell("", "--mode", "workspace-write", "--workspace-bytes", "1000000");
            String clean = "import glob, os\nfor name in glob.glob('tmp/*'): os.unlink(name)";

            failed(limited.python(act.replace("PAUSE", "60")), "workspace_full");
            ok(limited.python(clean));
            ok(limited.python("open('tmp/fits', 'wb').write(bytes(900_000))\n" + clean));
            ok(shell().python(act.replace("PAUSE", "0") + "\n" + clean));
        }
    }

    @Test
    void manifestBoundsTheTimeThatAnOperationAsksFor() {
        JsonNode result = shell("maxRuntimeMs: 50").op("exec_argv", "{argv: [sleep, '60'], timeoutMs: 90000}");

        assertThat(failed(result, "timeout")).contains("50 ms");
    }

    @Test
    void argumentPastTheKernelsLimit() {
        Shell shell = shell();

        denied(shell.exec("true", "a".repeat(200_000)), "too_large");
        ok(shell.exec("true", "a".repeat(100_000)));
    }

    @Test
    void idleShellIsSmallAndNeverWakes() {
        Shell shell = shell();
        ok(shell.python("print('x' * 500_000)", "stdin: " + "y".repeat(2_000_000)));

        assertAsleep(shell.process().pid());

        assertThat(shell.figure("status", "VmRSS")).as("KiB").isLessThan(4_000);
        assertThat(Programs.shell().toFile().length()).isLessThan(2_000_000);
    }

    static void assertAsleep(long pid) {
        long[] switches = {-1};
        eventually("half a second without a wake-up")
                .during(Duration.ofMillis(500))
                .atMost(Duration.ofSeconds(30))
                .until(() -> {
                    long before = switches[0];
                    switches[0] = Shell.figure(pid, "status", "voluntary_ctxt_switches");
                    return switches[0] == before;
                });
    }
}
