package dev.paddock.cli.audit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.core.Text;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "receipt", description = "Print a finished run's signed receipt.")
public final class ReceiptCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "RUN", description = "The run's name or id.")
    String run;

    @Mixin
    KubeOptions kube;

    @Mixin
    JsonOnly output;

    @Override
    public Integer call() throws IOException {
        try (Kubernetes kubernetes = kube.connect()) {
            JsonNode envelope = new PaddockApi(kubernetes)
                    .get(PaddockApi.path(kube.orgOfRecords(kubernetes), "runs", run, "receipt"));
            spec.commandLine().getOut().println(Text.printable(envelope.toString()));
        }
        return 0;
    }
}
