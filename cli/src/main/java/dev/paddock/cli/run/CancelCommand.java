package dev.paddock.cli.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.print.Output;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "cancel",
        description = "End a run now. Its outputs so far are kept.",
        footer = {"", "Example:", "  paddock cancel normalize"})
public final class CancelCommand implements Callable<Integer> {
    @Parameters(paramLabel = "RUN", description = "Its name or id.")
    String name;

    @Mixin
    Output output;

    @Mixin
    KubeOptions kube;

    @Override
    public Integer call() throws IOException {
        try (Kubernetes kubernetes = kube.connect()) {
            JsonNode run = new RemoteRun(new PaddockApi(kubernetes), kube.org(kubernetes), name).cancel();
            output.print(
                    run, "run %s is %s".formatted(name, run.at("/status/phase").asText()));
        }
        return 0;
    }
}
