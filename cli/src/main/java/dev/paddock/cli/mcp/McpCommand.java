package dev.paddock.cli.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "mcp",
        description = "Serve MCP on standard input and output: a manifest's operations as tools, in one run.",
        footer = {
            "",
            "Example, as a client's command:",
            "  paddock mcp --org acme --manifest toolbox --mode workspace-write"
        })
public final class McpCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(
            names = "--manifest",
            required = true,
            paramLabel = "NAME",
            description = "The RunnerManifest to run under.")
    String manifest;

    @Option(
            names = "--mode",
            paramLabel = "MODE",
            split = ",",
            description = "One for files and one for the network. Default: the manifest's strictest.")
    List<String> modes = new ArrayList<>();

    @Mixin
    KubeOptions kube;

    @Override
    public Integer call() throws IOException {
        try (Kubernetes kubernetes = kube.connect()) {
            String url = "/mcp?org=" + kube.org(kubernetes).name() + "&manifest=" + PaddockApi.escaped(manifest)
                    + modes.stream()
                            .map(mode -> "&mode=" + PaddockApi.escaped(mode))
                            .collect(Collectors.joining());
            var bridge = new Bridge(
                    new PaddockApi(kubernetes),
                    url,
                    spec.commandLine().getOut(),
                    spec.commandLine().getErr());
            Runtime.getRuntime().addShutdownHook(new Thread(bridge::end));
            bridge.serve(new BufferedReader(new InputStreamReader(System.in, UTF_8)));
        }
        return 0;
    }
}
