package dev.paddock.e2e.shell;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import java.nio.file.Path;
import java.util.List;

/** The shell, and the programs that the tests have it run. */
public final class Programs {

    private Programs() {}

    /** Skips the test in a build that {@code ./dev} didn't start. */
    public static Path shell() {
        assumeTrue(System.getenv("PADDOCK_SHELL") != null, "PADDOCK_SHELL doesn't name the built shell");
        return Path.of(Env.get("PADDOCK_SHELL"));
    }

    /** A conda prefix with Python, jq and coreutils. */
    public static Path toolbox() {
        return Path.of(Env.get("PADDOCK_RUNNER_FROM"));
    }

    /** Runs Python with no sandbox, to show that an act succeeds without its guard. */
    static Command unconfined(Path folder, String code) {
        Path bin = toolbox().resolve("bin");
        return Command.run(
                "", List.of(bin.resolve("env").toString(), "-C", folder.toString(), bin + "/python", "-c", code));
    }

    /** Whether some process has this text in its command line. */
    static boolean running(String marker) {
        return ProcessHandle.allProcesses()
                .anyMatch(process -> process.info().commandLine().orElse("").contains(marker));
    }
}
