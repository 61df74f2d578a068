package dev.paddock.cli.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputFolderTest {
    @TempDir
    Path folder;

    private static JsonNode artifact(String path) {
        return Json.object()
                .put("path", path)
                .put("hash", Digest.of(new byte[] {1}).toString());
    }

    private void write(String path, int content) throws IOException {
        OutputFolder.at(folder.resolve("out"), new Progress(_ -> {}))
                .write(artifact(path), new ByteArrayInputStream(new byte[] {(byte) content}));
    }

    @Test
    void noPathAndNoLinkLeadsOutside() throws IOException {
        Path outside = Files.createDirectory(folder.resolve("outside"));
        Path victim = Files.writeString(outside.resolve("victim"), "whole");
        Path out = Files.createDirectory(folder.resolve("out"));
        Files.createSymbolicLink(out.resolve("link"), outside);
        Files.createSymbolicLink(out.resolve("victim"), victim);
        List<String> parts = List.of(
                "..",
                ".",
                "",
                "a",
                "link",
                "victim",
                "outside",
                "out",
                outside.toString().substring(1));
        var random = new Random(6);
        int written = 0;

        for (int i = 0; i < 2000; i++) {
            String path = random.ints(1 + random.nextInt(4), 0, parts.size())
                    .mapToObj(parts::get)
                    .collect(Collectors.joining("/"));
            // A faulty guard must not write beyond this test's folder.
            if (out.resolve(path).normalize().startsWith(folder)) {
                written += catchThrowable(() -> write(path, 1)) == null ? 1 : 0;
            }
        }

        assertThat(written).isGreaterThan(50);
        assertThat(victim).hasContent("whole");
        assertThat(outside.toFile().list()).containsExactly("victim");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("out", "outside");
    }

    @Test
    void damagedBytesReplaceNothing() throws IOException {
        write("outputs/a", 1);

        assertThatThrownBy(() -> write("outputs/a", 2)).hasMessageContaining("damaged");
        assertThat(folder.resolve("out/outputs/a")).hasBinaryContent(new byte[] {1});
        assertThat(folder.resolve("out/outputs").toFile().list()).containsExactly("a");
    }

    @Test
    void aFileAndAFolderReplaceEachOther() {
        assertThat(OutputFolder.latest(Stream.of("a", "a/b", "c/d", "c-d", "c", "c")
                        .map(OutputFolderTest::artifact)
                        .toList()))
                .map(artifact -> artifact.path("path").asText())
                .containsExactly("a/b", "c", "c-d");
    }
}
