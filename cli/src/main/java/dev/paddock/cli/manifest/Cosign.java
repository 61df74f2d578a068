package dev.paddock.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import java.io.Console;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Signs by running the cosign on PATH, version 2 or later. Closing it removes its scratch folder. */
final class Cosign implements AutoCloseable {
    private static final String PASSWORD = "COSIGN_PASSWORD";
    private static final Pattern VERSION = Pattern.compile("GitVersion:\\s*v?([0-9]{1,4})\\.");

    private final Path scratch = Files.createTempDirectory("paddock-sign");
    private final Map<String, String> environment = new HashMap<>();
    private final Optional<String> key;
    private final List<String> options;
    private List<String> command = List.of();

    /** {@code key} is a file or a KMS reference, and is empty for keyless signing. */
    Cosign(Optional<String> key, List<String> options) throws IOException {
        this.key = key;
        this.options = options;
    }

    /** The signature, as cosign wrote it. */
    String sign(byte[] payload) throws IOException, InterruptedException {
        if (command.isEmpty()) {
            command = command();
        }
        Files.write(scratch.resolve("manifest.json"), payload);
        // Without a key cosign may send the user to a web page, so they must see what it says as it says it.
        run(command, key.isEmpty());
        JsonNode bundle = Json.read(Files.readString(scratch.resolve("bundle.json")));
        return bundle.toString();
    }

    private List<String> command() throws IOException, InterruptedException {
        int version = majorVersion();
        var words = new ArrayList<>(List.of("sign-blob", "--yes", "--bundle=" + scratch.resolve("bundle.json")));
        if (key.isPresent()) {
            words.add("--key=" + key.get());
            words.addAll(offline(version));
            prepareKeyFile(key.get());
        }
        words.addAll(options);
        words.add(scratch.resolve("manifest.json").toString());
        return words;
    }

    /** Left to itself, cosign publishes even a signature by key in the public log. */
    private List<String> offline(int version) throws IOException {
        if (version == 2) {
            return List.of("--tlog-upload=false");
        }
        Path noServices = Files.writeString(
                scratch.resolve("signing-config.json"),
                "{\"mediaType\": \"application/vnd.dev.sigstore.signingconfig.v0.2+json\","
                        + " \"rekorTlogConfig\": {}, \"tsaConfig\": {}}");
        Path noAuthorities = Files.writeString(
                scratch.resolve("trusted-root.json"),
                "{\"mediaType\": \"application/vnd.dev.sigstore.trustedroot+json;version=0.1\"}");
        return List.of("--signing-config=" + noServices, "--trusted-root=" + noAuthorities);
    }

    /** Asks for a key file's password once, where cosign would ask for every manifest. */
    @SuppressWarnings("SystemConsoleNull") // Java 25 gives null again where there is no terminal.
    private void prepareKeyFile(String reference) throws IOException {
        if (reference.contains("://") || reference.startsWith("pkcs11:")) {
            return;
        }
        if (!Files.exists(Path.of(reference))) {
            throw new IOException(reference + ": no such key file; \"cosign generate-key-pair\" makes one");
        }
        Console console = System.console();
        if (System.getenv(PASSWORD) == null && console != null && console.isTerminal()) {
            char[] password = console.readPassword("Password for %s: ", reference);
            environment.put(PASSWORD, password == null ? "" : new String(password));
        }
    }

    private int majorVersion() throws IOException, InterruptedException {
        var version = VERSION.matcher(run(List.of("version"), false));
        // A build from source calls itself "devel".
        int major = version.find() ? Integer.parseInt(version.group(1)) : Integer.MAX_VALUE;
        if (major < 2) {
            throw new IOException("the cosign on PATH is version " + major + "; install cosign 2 or 3");
        }
        return major;
    }

    private String run(List<String> arguments, boolean showErrors) throws IOException, InterruptedException {
        Path output = scratch.resolve("output");
        var builder = new ProcessBuilder(
                        Stream.concat(Stream.of("cosign"), arguments.stream()).toList())
                .redirectInput(Redirect.INHERIT)
                .redirectOutput(output.toFile())
                .redirectError(Redirect.INHERIT)
                .redirectErrorStream(!showErrors);
        builder.environment().putAll(environment);
        Process process;
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new IOException("cosign could not be started; install cosign 2 or 3 and put it on PATH", e);
        }
        int code = process.waitFor();
        String printed = Files.readString(output);
        if (code != 0) {
            throw new IOException("cosign failed: " + cause(printed, code));
        }
        return printed;
    }

    private static String cause(String printed, int code) {
        String cause = printed.lines()
                .filter(line -> line.startsWith("Error: "))
                .findFirst()
                .map(line -> line.replaceFirst("Error: (signing \\S+: )?", ""))
                .orElse("it exited with code " + code);
        return cause.contains("decrypt") ? cause + "; set " + PASSWORD + " to the key's password" : cause;
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> files = Files.list(scratch)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(scratch);
    }
}
