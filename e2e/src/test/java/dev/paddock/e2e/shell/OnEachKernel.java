package dev.paddock.e2e.shell;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a class's tests twice: with all that this kernel's Landlock offers, and with no more than Linux 5.19's. */
@ParameterizedClass(name = "Landlock ABI up to {0}")
@ValueSource(ints = {99, 2})
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class OnEachKernel {

    @Parameter
    int abi;

    /** Holds the workspace, and what a test wants to have outside it. */
    @TempDir
    Path folder;

    Path workspace;

    private final List<AutoCloseable> started = new ArrayList<>();

    @AutoClose
    final AutoCloseable stopAll = () -> {
        for (AutoCloseable each : started.reversed()) {
            each.close();
        }
    };

    @BeforeEach
    void makeWorkspace() {
        var _ = Programs.shell();
        workspace = folder.resolve("workspace");
        for (String name : List.of("inputs", "outputs", "tmp", "logs")) {
            Unchecked.call(() -> Files.createDirectories(workspace.resolve(name)));
        }
    }

    <T extends AutoCloseable> T closeAfter(T resource) {
        started.add(resource);
        return resource;
    }

    /** A shell in the mode workspace-write. */
    Shell shell() {
        return shell("", "--mode", "workspace-write");
    }

    Shell shell(String manifest, String... options) {
        var all = new ArrayList<>(List.of("--max-landlock-abi", String.valueOf(abi)));
        all.addAll(List.of(options));
        return closeAfter(new Shell(folder, manifest, all));
    }

    /** Writes a file, relative to the workspace. */
    Path write(String path, String text) {
        Path file = workspace.resolve(path).normalize();
        return Unchecked.call(() -> {
            Files.createDirectories(file.getParent());
            return Files.writeString(file, text);
        });
    }

    String unconfined(String code) {
        return Programs.unconfined(workspace, code).succeeded();
    }

    /** The kernel refuses the Python code under the shell, and then lets it through with no sandbox. */
    void assertGuarded(Shell shell, String code) {
        assertRefused(shell, code);
        unconfined(code);
    }

    static void assertRefused(Shell shell, String code) {
        // A traceback takes ten times as long as the rest.
        JsonNode result =
                shell.python("import sys; sys.excepthook = lambda _, e, __: print(e, file=sys.stderr)\n" + code);
        assertThat(result.path("stderr").asText())
                .as("%s%n%s", code, result)
                .containsPattern("\\[Errno (1|13|18|25|38|95)]"); // PERM ACCES XDEV NOTTY NOSYS OPNOTSUPP
        Results.failed(result, "exit_nonzero");
    }
}
