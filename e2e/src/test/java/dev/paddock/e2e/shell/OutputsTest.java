package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Json.texts;
import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.shell.Results.failed;
import static dev.paddock.e2e.shell.Results.ok;
import static dev.paddock.e2e.shell.Results.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Hashes;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What becomes an artifact after an operation, and what doesn't. */
class OutputsTest extends OnEachKernel {

    @Test
    void outputsAreCollectedAfterAFailureToo() {
        Shell shell = shell();

        JsonNode exited = shell.python("open('outputs/a', 'w'); open('logs/b', 'w'); exit(3)");
        JsonNode ended = shell.python("open('outputs/c', 'w')\nwhile True: print('y' * 99)", "maxOutputBytes: 10");

        failed(exited, "exit_nonzero");
        assertThat(exited.get("exitCode").asInt()).isEqualTo(3);
        assertThat(paths(exited)).containsExactly("outputs/a", "logs/b");
        failed(ended, "output_limit_exceeded");
        assertThat(paths(ended)).containsExactly("outputs/c");
    }

    @Test
    void unchangedFileIsNotReadOrSentAgain() throws IOException {
        Shell shell = shell();
        assertThat(paths(shell.python("open('outputs/a', 'w').write('old')"))).containsExactly("outputs/a");
        // An access time that is older than the file's last change is one that a read moves.
        String backdate = "import os; os.utime('outputs/a', (0, 1))";
        ok(shell.python(backdate));
        Object readAt = Files.getAttribute(workspace.resolve("outputs/a"), "lastAccessTime");

        assertThat(paths(shell.exec("true"))).isEmpty();
        assertThat(paths(shell.python("exit(1)"))).isEmpty();
        assertThat(paths(shell.exec("unlisted"))).isEmpty();
        assertThat(paths(shell.exec("true"))).isEmpty();
        assertThat(Files.getAttribute(workspace.resolve("outputs/a"), "lastAccessTime"))
                .isEqualTo(readAt);

        JsonNode disguised = shell.python("open('outputs/a', 'w').write('new')\n" + backdate);
        assertThat(texts(disguised.get("artifacts"), "hash")).containsExactly(Hashes.of("new"));
    }

    @Test
    void unchangedBytesCostNoReading() {
        assumeTrue(Pod.ROOT, "only root may see how much the shell has read");
        Shell shell = shell();
        ok(shell.python("open('outputs/a', 'wb').truncate(20_000_000)"));
        ok(shell.op("artifact_list", ""));
        long before = shell.figure("io", "rchar");

        ok(shell.exec("true"));

        assertThat(before).isGreaterThan(20_000_000);
        assertThat(shell.figure("io", "rchar") - before).isLessThan(1_000_000);
        assertThat(shell.figure("status", "VmHWM")).as("KiB at the peak").isLessThan(8_000);
    }

    @Test
    void targetOfALinkNeverBecomesAnArtifact() {
        JsonNode result = ok(
                shell().python("import os; os.symlink('/etc/passwd', 'outputs/x'); os.symlink('/etc', 'outputs/y')"));

        assertThat(paths(result)).isEmpty();
        assertThat(result.get("skipped"))
                .containsExactlyInAnyOrder(
                        yaml("{path: outputs/x, why: path_outside_workspace}"),
                        yaml("{path: outputs/y, why: path_outside_workspace}"));
        assertThat(workspace.resolve("outputs/x")).isReadable();
    }

    @Test
    void sparseTerabyteIsReportedAndNotRead() {
        JsonNode result =
                ok(shell().python("open('outputs/sparse', 'w').truncate(1 << 40); open('outputs/good', 'w')"));

        assertThat(paths(result)).containsExactly("outputs/good");
        assertThat(result.get("skipped")).containsExactly(yaml("{path: outputs/sparse, why: too_large}"));
    }

    @Test
    void hundredThousandFilesAreCollectedInPartAndTheRestReported() {
        Shell shell = shell();
        // Links make as many names as files would, in a fraction of the time.
        int count = abi == 2 ? 10_005 : 100_000;

        JsonNode result = ok(shell.python("""
                import os
                for i in range(%d):
                    os.link(f'outputs/{i - i %% 1000}', f'outputs/{i}') if i %% 1000 else open(f'outputs/{i}', 'w').close()
                """.formatted(count)));

        assertThat(result.get("artifacts")).hasSize(10_000);
        assertThat(result.get("skippedCount").asInt()).isEqualTo(count - 10_000);
        assertThat(texts(result.get("skipped"), "why")).containsOnly("too_many_files");
        assertThat(Set.copyOf(paths(shell.exec("true"))).stream().noneMatch(Set.copyOf(paths(result))::contains))
                .isTrue();
        Command.run("rm", "-r", workspace.resolve("outputs").toString()).succeeded(); // much faster than JUnit
    }

    @Test
    void largeOutputBecomesAnArtifact() {
        Shell shell = shell();

        JsonNode fits = shell.python("print('x' * 65535)");
        JsonNode large = shell.python("print('x' + 'é' * 40000, end='')");

        assertThat(stdout(fits)).hasSize(65536);
        assertThat(paths(fits)).isEmpty();
        assertThat(stdout(large))
                .as("cut in the middle of a character")
                .hasSize(32769)
                .endsWith("é\uFFFD");
        assertThat(large.get("truncated").asBoolean()).isTrue();
        assertThat(texts(large.get("artifacts"), "hash")).containsExactly(Hashes.of("x" + "é".repeat(40000)));
    }

    @Test
    void binaryOutputIsValidJsonAndKeptExactly() {
        JsonNode result = shell().python("import os; os.write(1, b'a\\0\\xff\\x1b'); os.write(2, b'\\xc3')");

        assertThat(stdout(result)).isEqualTo("a\0\uFFFD\033");
        assertThat(workspace.resolve(paths(result).getFirst())).hasBinaryContent(new byte[] {'a', 0, -1, 27});
        assertThat(workspace.resolve(paths(result).getLast())).hasBinaryContent(new byte[] {(byte) 0xc3});
    }

    private static List<String> paths(JsonNode result) {
        return texts(result.get("artifacts"), "path");
    }
}
