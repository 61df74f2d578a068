package dev.paddock.cli.custody;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.kube.Org;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import java.io.Console;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "erase", description = "Destroy an Org's runs and artifacts, and print the signed tombstone.")
final class EraseCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(
            paramLabel = "ORG",
            arity = "0..1",
            description = "The Org, which may have been deleted. Or name it with --org.")
    @Nullable
    String name;

    @Option(
            names = {"-y", "--yes"},
            description = "Don't ask.")
    boolean confirmed;

    @Mixin
    KubeOptions kube;

    @Override
    public Integer call() throws IOException {
        if ((name != null) == kube.namesOrg()) {
            throw new ParameterException(spec.commandLine(), "name the Org to erase, once");
        }
        try (Kubernetes kubernetes = kube.connect()) {
            Org org = name == null ? kube.orgOfRecords(kubernetes) : new Org(name, "org-" + name);
            confirm(org.name());
            JsonNode tombstone =
                    new PaddockApi(kubernetes.withoutTimeout()).post(PaddockApi.path(org, "erase"), Json.object());
            spec.commandLine().getOut().println(Text.printable(tombstone.toString()));
        }
        return 0;
    }

    private void confirm(String org) throws IOException {
        if (confirmed) {
            return;
        }
        Console console = Optional.ofNullable(System.console())
                .filter(Console::isTerminal)
                .orElseThrow(() -> new IOException(
                        "this destroys every run and artifact of Org %s for good; confirm with --yes".formatted(org)));
        if (!org.equals(console.readLine("This destroys every run and artifact of Org %s. Type its name: ", org))) {
            throw new IOException("nothing was erased");
        }
    }
}
