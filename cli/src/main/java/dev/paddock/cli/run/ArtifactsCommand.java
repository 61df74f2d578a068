package dev.paddock.cli.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.print.Output;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "artifacts",
        description = "List the latest version of each of a run's artifacts, and fetch them.",
        footer = {"", "Example:", "  paddock artifacts normalize --output-dir out"})
public final class ArtifactsCommand implements Callable<Integer> {
    @Parameters(paramLabel = "RUN", description = "Its name or id.")
    String name;

    @Option(names = "--output-dir", paramLabel = "DIR", description = "Save each under its path in this folder.")
    @Nullable
    Path outputDir;

    @Mixin
    Output output;

    @Mixin
    KubeOptions kube;

    @Override
    public Integer call() throws IOException {
        try (Kubernetes kubernetes = kube.connect()) {
            var run = new RemoteRun(new PaddockApi(kubernetes), kube.org(kubernetes), name);
            List<JsonNode> artifacts = run.artifacts();
            if (outputDir != null) {
                run.download(artifacts, OutputFolder.at(outputDir, new Progress(output::remark)));
            }
            output.table(artifacts, List.of("path", "kind", "size", "hash"));
        }
        return 0;
    }
}
