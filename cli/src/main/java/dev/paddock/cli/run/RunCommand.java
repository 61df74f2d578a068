package dev.paddock.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.kube.Org;
import dev.paddock.cli.print.Output;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description = "Run a command in a sandbox, pass its output on, and exit with its code. Ctrl-C cancels the run.",
        sortOptions = false,
        abbreviateSynopsis = true,
        exitCodeOnExecutionException = RunCommand.NO_CODE,
        footer = {
            "",
            "Exit code 125 means that the run gave no code of its own: it was refused, or was ended.",
            "",
            "Examples:",
            "  paddock run --manifest toolbox -- echo hello",
            "  paddock run --manifest toolbox --mode workspace-write --input inputs=./data \\",
            "    --input main.py=./main.py --output-dir out -- python main.py",
            "  paddock run -f run.yaml -o json"
        })
public final class RunCommand implements Callable<Integer> {
    static final int NO_CODE = 125;

    @Mixin
    RunRequest request;

    @Option(
            names = "--input",
            paramLabel = "PATH=FILE",
            description = "Puts a file or a folder in the workspace, read-only. FILE alone goes into inputs/.")
    List<String> inputs = new ArrayList<>();

    @Option(names = "--output-dir", paramLabel = "DIR", description = "Where to save the run's outputs/ and logs/.")
    @Nullable
    Path outputDir;

    @Mixin
    Output output;

    @Mixin
    KubeOptions kube;

    /** The run that an exit must cancel. */
    private @Nullable RemoteRun unfinished;

    private volatile boolean interrupted;

    @Override
    public Integer call() throws IOException {
        ObjectNode resource = request.resource();
        Inputs files = Inputs.of(inputs);
        var progress = new Progress(output::remark);
        Optional<OutputFolder> folder =
                outputDir == null ? Optional.empty() : Optional.of(OutputFolder.at(outputDir, progress));
        if (resource.path("metadata").hasNonNull("namespace")) {
            kube.defaultNamespace(resource.at("/metadata/namespace").asText());
        }
        try (Kubernetes kubernetes = kube.connect()) {
            Org org = kube.org(kubernetes);
            var api = new PaddockApi(kubernetes);
            files.upload(api, PaddockApi.path(org, "artifacts"), progress, resource.withObjectProperty("spec"));
            RemoteRun run = start(api, org, resource);
            List<JsonNode> results = follow(run, resource.at("/spec/operations"));
            JsonNode ended = run.awaitEnd();
            finished();
            if (folder.isPresent()) {
                run.download(
                        run.artifacts().stream()
                                .filter(artifact -> List.of("output", "log")
                                        .contains(artifact.path("kind").asText()))
                                .toList(),
                        folder.get());
            }
            return conclude(run, ended, results);
        }
    }

    /** Under the lock, so that Ctrl-C waits to learn whether there is a run. */
    private synchronized RemoteRun start(PaddockApi api, Org org, ObjectNode resource) throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::cancel));
        JsonNode created = api.post(PaddockApi.path(org, "runs"), resource);
        unfinished = new RemoteRun(api, org, created.at("/metadata/name").asText());
        return unfinished;
    }

    private synchronized void finished() {
        unfinished = null;
    }

    private synchronized void cancel() {
        if (unfinished != null) {
            interrupted = true;
            try {
                output.remark("run %s is %s"
                        .formatted(
                                unfinished.name(),
                                unfinished.cancel().at("/status/phase").asText()));
            } catch (IOException e) {
                output.remark("run %s could not be cancelled: %s".formatted(unfinished.name(), e.getMessage()));
            }
        }
    }

    private List<JsonNode> follow(RemoteRun run, JsonNode operations) throws IOException {
        var results = new ArrayList<JsonNode>();
        for (JsonNode operation : operations) {
            Optional<JsonNode> result = run.awaitResult(
                    operation.path("id").asText("op-" + (results.size() + 1)),
                    cause -> output.remark("run %s is waiting: %s".formatted(run.name(), cause)));
            if (result.isEmpty()) {
                break;
            }
            results.add(result.get());
            if (!output.isJson()) {
                pass(run, result.get(), "stdout", ChildStream::stdout);
                pass(run, result.get(), "stderr", ChildStream::stderr);
            }
            if (result.get().has("skippedCount")) {
                output.remark(result.get().path("message").asText());
            }
        }
        return results;
    }

    /** A stream that is long, or isn't text, is whole only in its artifact. */
    private static void pass(RemoteRun run, JsonNode result, String stream, Supplier<ChildStream> to)
            throws IOException {
        String path = "operations/" + result.path("id").asText() + "/" + stream;
        Optional<JsonNode> whole = (result.has("artifactCount")
                        ? run.artifacts().stream()
                        : result.path("artifacts").valueStream())
                .filter(artifact -> artifact.path("path").asText().equals(path))
                .findAny();
        if (whole.isPresent()) {
            try (Response response = run.open(whole.get())) {
                to.get().copy(response.body().byteStream());
            }
        } else if (!result.path(stream).asText().isEmpty()) {
            to.get().copy(new ByteArrayInputStream(result.get(stream).asText().getBytes(UTF_8)));
        }
    }

    private int conclude(RemoteRun run, JsonNode ended, List<JsonNode> results) {
        ObjectNode status = ended.withObjectProperty("status");
        if (output.isJson()) {
            status.putArray("operations").addAll(results);
            output.print(ended, "");
        }
        if (status.path("phase").asText().equals("Succeeded")) {
            return 0;
        }
        int code = results.isEmpty() ? 0 : results.getLast().path("exitCode").asInt();
        if (status.path("reason").asText().equals("exit_nonzero") && code != 0) {
            return code;
        }
        if (!interrupted) {
            output.remark("run %s is %s: %s: %s"
                    .formatted(
                            run.name(),
                            status.path("phase").asText(),
                            status.path("reason").asText(),
                            status.path("message").asText()));
        }
        return NO_CODE;
    }
}
