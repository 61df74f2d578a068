package dev.paddock.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.cli.Cli;
import dev.paddock.core.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On the stored export of format 1, whose last two runs are {@code finished} and {@code rejected}. */
class VerifyReceiptTest {
    private static final Path FIXTURE = Path.of("../operator/src/test/resources/format-1");
    private static final Path KEYS = FIXTURE.resolve("keys.pub");

    @TempDir
    Path folder;

    private List<String> export;
    private String receipt;
    private List<String> events;

    @BeforeEach
    void readFixture() throws IOException {
        export = Files.readAllLines(FIXTURE.resolve("export.jsonl"));
        receipt = export.get(2);
        events = export.stream()
                .skip(3)
                .takeWhile(line -> line.contains("runId"))
                .toList();
    }

    @Test
    void soundRecordsAreDescribed() throws IOException {
        assertThat(verify(export).out())
                .contains("verified the records of Org acme", "2 runs", "a tombstone stands for 1");
        assertThat(verify(List.of(export.get(1))).out()).contains("tombstone of Org acme", "by ada");
        assertThat(verify(List.of(receipt)).out()).contains("run finished", "Succeeded", "not checked");
        assertThat(verifyEvents(String.join("\n", events).getBytes(UTF_8)).out())
                .contains("all as signed");
    }

    @Test
    void eventsMayBeLaidOutAsOtherToolsLeaveThem() throws IOException {
        String array = "[" + String.join(",", events) + "]";
        for (byte[] file : List.of(
                ("\uFEFF" + String.join("\r\n\r\n", events)).getBytes(UTF_8),
                String.join("\r\n", events).getBytes(UTF_16),
                Json.read(array).toPrettyString().getBytes(UTF_8),
                ("{\"items\":" + array + "}").getBytes(UTF_8))) {
            assertThat(verifyEvents(file).out()).contains("all as signed");
        }
        assertRefused(verifyEvents((array + events.getLast()).getBytes(UTF_8)), "an event was added");
        assertRefused(verifyEvents(new byte[0]), "events were dropped");
    }

    @Test
    void exportWithoutItsFirstLineOrItsLastRunIsRefused() throws IOException {
        assertRefused(verify(export.subList(1, export.size())), "its first line is missing");
        assertRefused(verify(export.subList(0, 3 + events.size())), "a run is missing");
    }

    @Test
    void badFilesAreNamedWithTheirFault() throws IOException {
        assertRefused(verify(List.of()), "it is empty");
        assertRefused(verify(List.of(export.get(0), "{\"cut")), "is not JSON");
        assertRefused(verify(List.of(events.getFirst())), "it is not a receipt");
        Path file = Files.writeString(folder.resolve("receipt"), receipt);
        assertRefused(Cli.run("verify", "receipt", file, "--key", file), "holds no PEM public key");
        assertRefused(
                Cli.run("verify", "receipt", file, "--key", FIXTURE.resolve("manifest.pub")), "none of the given keys");
    }

    private Cli verify(List<String> lines) throws IOException {
        return Cli.run("verify", "receipt", Files.write(folder.resolve("file"), lines), "--key", KEYS);
    }

    private Cli verifyEvents(byte[] file) throws IOException {
        return Cli.run(
                "verify",
                "receipt",
                Files.writeString(folder.resolve("receipt"), receipt),
                "--key",
                KEYS,
                "--events",
                Files.write(folder.resolve("events"), file));
    }

    private static void assertRefused(Cli result, String cause) {
        assertThat(result.err()).contains(cause);
        assertThat(result.code()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
    }
}
