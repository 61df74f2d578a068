package dev.paddock.cli.doctor;

import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.kube.Org;
import dev.paddock.cli.print.Output;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(name = "doctor", description = "Try each layer of a live cluster from a real runner, and exit 1 on any gap.")
public final class DoctorCommand implements Callable<Integer> {
    private static final int MAX_TIMEOUT_SECONDS = 3600;

    @Spec
    CommandSpec spec;

    @Mixin
    KubeOptions kube;

    @Option(
            names = "--manifest",
            paramLabel = "NAME",
            description = "The RunnerManifest to run under. Default: the first that allows Python.")
    @Nullable
    String manifest;

    @Option(
            names = "--start-timeout",
            paramLabel = "SECONDS",
            description = "How long the runner may take to start and prove its confinement. Default: 60.")
    int startTimeout = 60;

    @Mixin
    Output output;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (startTimeout < 1 || startTimeout > MAX_TIMEOUT_SECONDS) {
            throw new ParameterException(
                    spec.commandLine(), "--start-timeout must be from 1 to %d seconds".formatted(MAX_TIMEOUT_SECONDS));
        }
        try (Kubernetes kubernetes = kube.connect()) {
            Org org = kube.org(kubernetes);
            var target = Target.choose(
                    kubernetes.get(org.collection("runnermanifests")), Optional.ofNullable(manifest), org);
            Report report = new Examination(kubernetes, org, target, Duration.ofSeconds(startTimeout)).perform();
            output.printSafe(report.json(), report.table());
            return report.ok() ? ExitCode.OK : ExitCode.SOFTWARE;
        }
    }
}
