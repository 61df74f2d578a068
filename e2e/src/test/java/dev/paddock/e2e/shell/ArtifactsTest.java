package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Json.texts;
import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.shell.Results.denied;
import static dev.paddock.e2e.shell.Results.failed;
import static dev.paddock.e2e.shell.Results.ok;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.harness.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The three artifact operations. */
class ArtifactsTest extends OnEachKernel {

    @Test
    void readGivesARangeWithinBothCaps() {
        write("inputs/a", "0123456789");
        Shell shell = shell("maxOutputBytes: 8");

        JsonNode range = ok(shell.op("artifact_read", "{path: inputs/a, offset: 2, maxBytes: 3}"));
        assertThat(range.get("content").asText()).isEqualTo("234");
        assertThat(range.get("hash").asText()).isEqualTo(Hashes.of("234"));
        assertThat(range.toString()).contains("\"size\":3", "\"fileSize\":10", "\"truncated\":true");
        assertThat(shell.op("artifact_read", "{path: inputs/a, maxBytes: 99}")
                        .get("content")
                        .asText())
                .isEqualTo("01234567");
        assertThat(ok(shell.op("artifact_read", "{path: inputs/a, offset: 99}"))
                        .get("content")
                        .asText())
                .isEmpty();
    }

    @Test
    void readRefusesWhatIsNoFileWithoutHanging() {
        Shell shell = shell();
        ok(shell.python("import os; os.mkfifo('tmp/fifo'); os.symlink('loop', 'tmp/loop')"));

        for (String path : List.of("tmp/fifo", "tmp/loop", "tmp", "tmp/" + "n".repeat(256))) {
            denied(shell.op("artifact_read", "path: " + path), "invalid_request");
        }
        failed(shell.op("artifact_read", "path: inputs/none"), "not_found");
    }

    @Test
    void namesAndBytesSurviveAsPeopleWriteThem() {
        String latin1 = Base64.getEncoder().encodeToString("ï»¿name\r\nJosé\r\n\0".getBytes(ISO_8859_1));
        Shell shell = shell();

        for (String name : List.of("café.csv", "我的 文件.csv", "a\"b\\c\n.csv", "-rf", "deep/er/file")) {
            ObjectNode write = Operations.op("artifact_write", "contentBase64: " + latin1);
            write.withObjectProperty("args").put("path", "./outputs//" + name);
            assertThat(texts(ok(shell.ask(write)).get("artifacts"), "path")).containsExactly("outputs/" + name);
            JsonNode read = shell.op("artifact_read", "path: " + Json.tree("/workspace/outputs/" + name));
            assertThat(ok(read).get("contentBase64").asText()).isEqualTo(latin1);
        }
    }

    @Test
    void refusedWriteLeavesTheOldFileAndNothingElse() {
        Shell shell = shell("", "--mode", "workspace-write", "--workspace-bytes", "100000");
        JsonNode first = ok(shell.op("artifact_write", "{path: outputs/a, content: old, maxBytes: 3}"));
        assertThat(first.get("hash").asText()).isEqualTo(Hashes.of("old"));
        write("outputs/folder/b", "");

        denied(shell.op("artifact_write", "{path: outputs/a, content: newer, maxBytes: 3}"), "too_large");
        failed(
                shell.op("artifact_write", "{path: outputs/a, content: %s}".formatted("x".repeat(100_000))),
                "workspace_full");
        failed(
                shell.op("artifact_write", "{path: outputs/a, contentRef: '%s'}".formatted(Hashes.of("?"))),
                "not_found");
        denied(shell.op("artifact_write", "{path: outputs/a/b, content: x}"), "path_not_writable");
        denied(shell.op("artifact_write", "{path: outputs/folder, content: x}"), "invalid_request");

        assertThat(workspace.resolve("outputs/a")).hasContent("old");
        assertThat(workspace.resolve("outputs").toFile().list()).containsExactlyInAnyOrder("a", "folder");
    }

    @Test
    void writeIsAtomic() {
        int size = 200_000;
        Path file = write("tmp/a", "a".repeat(size));
        Shell shell = shell();
        var writes = CompletableFuture.runAsync(() -> {
            for (char letter = 'b'; letter <= 'k'; letter++) {
                ok(shell.op(
                        "artifact_write",
                        "{path: tmp/a, content: %s}"
                                .formatted(String.valueOf(letter).repeat(size))));
            }
        });

        do {
            String seen = Unchecked.call(() -> Files.readString(file));
            assertThat(seen.equals(seen.substring(0, 1).repeat(size)))
                    .as("one whole version")
                    .isTrue();
        } while (!writes.isDone());
        writes.join();
    }

    @Test
    void listIsSortedAndFollowsNoLink() throws IOException {
        write("inputs/b/c", "abc");
        write("inputs/a", "");
        Files.createSymbolicLink(workspace.resolve("inputs/host"), folder);
        Shell shell = shell();

        assertThat(texts(shell.op("artifact_list", "path: inputs/").get("entries"), "path"))
                .containsExactly("inputs/a", "inputs/b", "inputs/host");
        assertThat(shell.op("artifact_list", "{path: inputs, recursive: true}").get("entries"))
                .containsExactly(
                        yaml("{path: inputs/a, type: file, size: 0}"),
                        yaml("{path: inputs/b, type: directory, size: 0}"),
                        yaml("{path: inputs/b/c, type: file, size: 3}"),
                        yaml("{path: inputs/host, type: symlink, size: 0}"));
        failed(shell.op("artifact_list", "path: none"), "not_found");
    }

    @Test
    void listStopsAtTenThousandEntries() throws IOException {
        Path first = write("inputs/00000", "");
        for (int i = 1; i < 10_000; i++) {
            Files.createLink(first.resolveSibling("%05d".formatted(i)), first);
        }
        Shell shell = shell();
        JsonNode whole = shell.op("artifact_list", "path: inputs");
        write("inputs/last", "");

        JsonNode cut = shell.op("artifact_list", "path: inputs");

        assertThat(whole.get("truncated").asBoolean()).isFalse();
        assertThat(cut.get("truncated").asBoolean()).isTrue();
        assertThat(cut.get("entries")).hasSize(10_000).isEqualTo(whole.get("entries"));
    }

    @Test
    void linkSwappedBetweenCheckAndUseLeadsNowhere() throws IOException {
        Path secret = write("../outside/file", "outside");
        write("tmp/real/file", "inside");
        Files.createSymbolicLink(workspace.resolve("tmp/link"), Path.of("../../outside"));
        Process swapper = new ProcessBuilder(Programs.toolbox() + "/bin/python", "-c", """
                        import ctypes, time
                        swap, end = ctypes.CDLL(None).renameat2, time.time() + 120
                        while time.time() < end: swap(-100, b'tmp/real', -100, b'tmp/link', 2)
                        """)
                .directory(workspace.toFile())
                .start();
        closeAfter(() -> swapper.destroyForcibly().waitFor());
        Shell shell = shell();

        var seen = new HashSet<String>();
        for (int i = 0; i < 300 || seen.size() < 2; i++) {
            JsonNode read = shell.op("artifact_read", "path: tmp/real/file");
            seen.add(read.path("content").asText(read.path("reason").asText()));
            shell.op("artifact_write", "{path: tmp/real/file, content: inside}");
        }

        assertThat(seen).containsExactlyInAnyOrder("inside", "path_outside_workspace");
        assertThat(secret).hasContent("outside");
        assertThat(secret.getParent().toFile().list()).containsExactly("file");
    }

    /** The kernel's own idea of where a path leads is the oracle. */
    @Test
    void noPathReadsOrWritesOutsideItsPlace() throws IOException {
        Path secret = write("../f", "outside");
        for (String place : List.of(".", "inputs", "outputs")) {
            write(place + "/f", "in " + place);
            for (var link : Map.of("up", "..", "out", "../..", "abs", folder.toString(), "in", "../inputs")
                    .entrySet()) {
                Files.createSymbolicLink(workspace.resolve(place).resolve(link.getKey()), Path.of(link.getValue()));
            }
        }
        var segments = List.of("inputs", "outputs", "outputs", "up", "out", "abs", "in", "workspace", "..", ".", "");
        var random = new Random(3);
        Shell shell = shell();

        int read = 0;
        for (int i = 0; i < 500; i++) {
            String path = String.join(
                            "/",
                            random.ints(1 + random.nextInt(4), 0, segments.size())
                                    .mapToObj(segments::get)
                                    .toList())
                    + "/f";
            JsonNode result = shell.op("artifact_read", "path: '%s'".formatted(path));
            if (result.has("content")) {
                read++;
                Path real = Path.of(workspace + "/" + path.replaceFirst("^/[./]*workspace", ""))
                        .toRealPath();
                assertThat(real)
                        .as(path)
                        .startsWith(workspace)
                        .hasContent(result.get("content").asText());
            }
            shell.op("artifact_write", "{path: '%s', content: new}".formatted(path));
        }

        assertThat(read).isGreaterThan(50);
        assertThat(secret).hasContent("outside");
        try (var files = Files.walk(folder)) {
            assertThat(files.filter(file -> file.endsWith("f") && file.toFile().length() == "new".length()))
                    .isNotEmpty()
                    .allMatch(file -> file.startsWith(workspace.resolve("outputs")));
        }
    }
}
