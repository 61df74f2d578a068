package dev.paddock.cli.run;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.file.Resource;
import dev.paddock.cli.file.ResourceFile;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The options that say what to run, and the SandboxRun that they make. */
final class RunRequest {
    private static final int MAX_STDIN = 512 << 10;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(
            names = {"-f", "--filename"},
            paramLabel = "FILE",
            description = "A SandboxRun, in place of ARGV.")
    @Nullable
    Path file;

    @Option(names = "--manifest", paramLabel = "NAME", description = "The RunnerManifest to run under.")
    @Nullable
    String manifest;

    @Option(
            names = "--mode",
            paramLabel = "MODE",
            split = ",",
            description = "One for files and one for the network. Default: the manifest's strictest.")
    List<String> modes = new ArrayList<>();

    @Option(names = "--name", paramLabel = "NAME", description = "The run's name. Default: a random one.")
    @Nullable
    String name;

    @Option(names = "--label", paramLabel = "KEY=VALUE", description = "A label for the run.")
    Map<String, String> labels = new LinkedHashMap<>();

    @Option(
            names = {"-i", "--stdin"},
            description = "Pass standard input on: text, up to 512 KiB.")
    boolean stdin;

    @Option(
            names = "--network",
            paramLabel = "MODE",
            description = "The command's network: off (the default), proxy-only, allowlist or full.")
    @Nullable
    String network;

    @Option(names = "--tool", paramLabel = "NAME", description = "A tool that the command may call through its proxy.")
    List<String> tools = new ArrayList<>();

    @Option(names = "--timeout", paramLabel = "SECONDS", description = "Ends the command after this long.")
    @Nullable
    Integer timeout;

    @Parameters(paramLabel = "ARGV", description = "The executable and its arguments, after --. No shell reads them.")
    List<String> argv = new ArrayList<>();

    ObjectNode resource() throws IOException {
        ObjectNode resource = file == null ? ofCommand() : ofFile(file);
        ObjectNode spec = resource.withObjectProperty("spec");
        ObjectNode metadata = resource.withObjectProperty("metadata");
        if (manifest != null) {
            spec.put("runnerManifest", manifest);
        }
        if (!modes.isEmpty()) {
            modes.forEach(spec.putArray("sandboxModes")::add);
        }
        labels.forEach((key, value) -> metadata.withObjectProperty("labels").put(key, value));
        if (name != null) {
            metadata.put("name", name);
        }
        return resource;
    }

    private ObjectNode ofCommand() throws IOException {
        if (manifest == null || argv.isEmpty()) {
            throw new ParameterException(
                    command.commandLine(), "give --manifest NAME and a command after --, or -f FILE");
        }
        ObjectNode resource = Json.object();
        ObjectNode args = resource.putObject("spec")
                .putArray("operations")
                .addObject()
                .put("op", "exec_argv")
                .putObject("args");
        argv.forEach(args.putArray("argv")::add);
        tools.forEach(tool -> args.withArrayProperty("tools").add(tool));
        if (network != null) {
            args.put("network", network);
        }
        if (timeout != null) {
            args.put("timeoutMs", timeout * 1000L);
        }
        if (stdin) {
            byte[] bytes = System.in.readNBytes(MAX_STDIN + 1);
            args.put(
                    "stdin",
                    Text.utf8(bytes)
                            .filter(_ -> bytes.length <= MAX_STDIN)
                            .orElseThrow(
                                    () -> new IOException(
                                            "standard input must be UTF-8 text of at most 512 KiB; send other data with --input PATH=/dev/stdin")));
        }
        return resource;
    }

    private ObjectNode ofFile(Path path) throws IOException {
        if (!argv.isEmpty() || stdin || network != null || timeout != null || !tools.isEmpty()) {
            throw new ParameterException(
                    command.commandLine(),
                    "-f takes its operations from the file, so it can't go with a command or its options");
        }
        List<Resource> resources = ResourceFile.read(path).resources();
        if (resources.size() != 1 || !resources.getFirst().is("SandboxRun")) {
            throw new IOException(path + " must hold one SandboxRun and nothing else; apply the rest with kubectl");
        }
        ObjectNode resource = resources.getFirst().tree().deepCopy();
        // What kubectl get adds.
        resource.withObjectProperty("metadata")
                .remove(List.of("creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"));
        return resource.without("status");
    }
}
