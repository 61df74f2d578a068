package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Json.yaml;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.harness.Unchecked;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The standalone shell, with {@code workspace} and its manifest in a folder of the test's. */
public final class Shell implements AutoCloseable {

    private static final String MANIFEST = """
            environment: development
            allowedOps: [artifact_read, artifact_write, artifact_list, exec_argv]
            allowedExecutables: [python, jq, cat, echo, env, sleep, "true"]
            sandboxModes: [read-only, artifact-write, workspace-write, danger-full-access, network-off, network-proxy-only]
            networkPolicy: proxy-only
            maxRuntimeMs: 60000
            maxOutputBytes: 1048576
            """;

    static final String SECRET = "in-the-shell's-environment";

    private final Process process;
    private final BufferedReader results;
    private final Path log;

    /** {@code manifest} is YAML whose fields replace those of a manifest that allows much. */
    public Shell(Path folder, String manifest, List<String> options) {
        var argv = new ArrayList<>(List.of(Programs.shell().toString()));
        log = Unchecked.call(() -> Files.createTempFile(folder, "shell", ".log"));
        process = Unchecked.call(() -> {
            Path file = Files.createTempFile(folder, "manifest", ".json");
            Files.writeString(file, manifest(manifest).toString());
            Path workspace = Files.createDirectories(folder.resolve("workspace"));
            argv.addAll(List.of("--manifest", file.toString(), "--workspace", workspace.toString()));
            argv.addAll(options);
            var builder = new ProcessBuilder(argv).redirectError(log.toFile());
            builder.environment().put("PATH", Programs.toolbox() + "/bin:" + System.getenv("PATH"));
            builder.environment().put("VENDOR_TOKEN", SECRET);
            return builder.start();
        });
        results = process.inputReader(UTF_8);
    }

    static ObjectNode manifest(String changes) {
        return yaml(MANIFEST).setAll(yaml(changes));
    }

    public JsonNode ask(JsonNode envelope) {
        return ask(envelope.toString());
    }

    JsonNode ask(String line) {
        return Json.parse(exchange(line.getBytes(UTF_8)));
    }

    /** One line in, one line out. */
    public String exchange(byte[] line) {
        send(line);
        String result = Unchecked.call(results::readLine);
        if (result == null) {
            throw new AssertionError("the shell gave no result: " + log());
        }
        return result;
    }

    void send(byte[] line) {
        Unchecked.call(() -> {
            process.getOutputStream().write(line);
            process.getOutputStream().write('\n');
            process.getOutputStream().flush();
            return line;
        });
    }

    JsonNode op(String name, String args) {
        return ask(Operations.op(name, args));
    }

    JsonNode exec(String... argv) {
        return ask(Operations.exec(argv));
    }

    JsonNode python(String code) {
        return python(code, "");
    }

    JsonNode python(String code, String args) {
        return ask(Operations.python(code, args));
    }

    String log() {
        return Unchecked.call(() -> Files.readString(log));
    }

    public Process process() {
        return process;
    }

    /** A figure of the shell's own from {@code /proc}, such as {@code VmRSS} of {@code status}. */
    public long figure(String file, String name) {
        return figure(process.pid(), file, name);
    }

    static long figure(long pid, String file, String name) {
        return Unchecked.call(() -> Files.readAllLines(Path.of("/proc/" + pid, file))).stream()
                .filter(line -> line.startsWith(name + ":"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    /** Ends its input, and returns its exit code. */
    int exit() {
        return Unchecked.call(() -> {
            process.getOutputStream().close();
            if (!process.waitFor(Duration.ofSeconds(30))) {
                process.destroyForcibly();
                throw new AssertionError("the shell outlived its input");
            }
            return process.exitValue();
        });
    }

    @Override
    public void close() {
        if (process.isAlive()) {
            exit();
        }
    }
}
