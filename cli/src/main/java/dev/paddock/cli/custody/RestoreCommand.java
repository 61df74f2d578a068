package dev.paddock.cli.custody;

import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.core.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.Callable;
import okhttp3.MediaType;
import okhttp3.RequestBody;
import okio.BufferedSink;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "restore",
        description = "Load a backup into a release that lacks its Orgs' records. That suspends the release.")
public final class RestoreCommand implements Callable<Integer> {
    private static final int RESTART_SECONDS = 600;

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE", arity = "0..1", description = "What paddock backup wrote.")
    @Nullable
    Path file;

    @Option(names = "--check", description = "Only read FILE through, offline.")
    boolean checkOnly;

    @Option(names = "--resume", description = "In place of FILE: let a restored release start runs.")
    boolean resume;

    @Mixin
    Passphrase passphrase;

    @Mixin
    KubeOptions kube;

    @Override
    public Integer call() throws IOException {
        if ((file != null) == resume || (resume && checkOnly)) {
            throw new ParameterException(spec.commandLine(), "give either FILE or --resume");
        }
        if (kube.namesOrg()) {
            throw new ParameterException(spec.commandLine(), "a restore is for every Org, so name none");
        }
        spec.commandLine()
                .getOut()
                .println(file == null ? resume() : restore(new BackupFile(file, passphrase.existing())));
        return 0;
    }

    private String resume() throws IOException {
        try (Kubernetes kubernetes = kube.connect()) {
            new PaddockApi(kubernetes).post("/v1/resume", Json.object());
            return "the release starts runs";
        }
    }

    private String restore(BackupFile backup) throws IOException {
        String contents = BackupFile.describe(backup.check());
        if (checkOnly) {
            return "the backup is whole: " + contents;
        }
        try (Kubernetes kubernetes = kube.connect()) {
            new PaddockApi(kubernetes.withoutTimeout())
                    .open("POST", "/v1/restore", body(backup))
                    .close();
            spec.commandLine().getErr().println("restored %s; waiting for the operator to restart".formatted(contents));
            awaitRestart(new PaddockApi(kubernetes));
        }
        return "the release is restored and suspended; check it, then run \"paddock restore --resume\"";
    }

    private static RequestBody body(BackupFile backup) {
        return new RequestBody() {
            @Override
            public MediaType contentType() {
                return MediaType.get("application/gzip");
            }

            @Override
            public void writeTo(BufferedSink sink) throws IOException {
                backup.copyTo(sink.outputStream());
            }
        };
    }

    private static void awaitRestart(PaddockApi api) throws IOException {
        Instant deadline = Instant.now().plusSeconds(RESTART_SECONDS);
        while (true) {
            try {
                api.get("/v1/restore");
                return;
            } catch (IOException e) {
                if (Instant.now().isAfter(deadline)) {
                    throw new IOException(
                            "the backup is restored, but the operator has not come back: " + e.getMessage(), e);
                }
                PaddockApi.pause();
            }
        }
    }
}
