package dev.paddock.cli.custody;

import static java.util.Objects.requireNonNull;

import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.core.ledger.BackupFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import okhttp3.Response;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "backup",
        description = "Save the embedded ledger, the artifacts and the signing key, encrypted, while runs go on.")
public final class BackupCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "Where to write it. It must not exist.")
    Path file;

    @Mixin
    Passphrase passphrase;

    @Mixin
    KubeOptions kube;

    @Override
    public Integer call() throws IOException {
        if (kube.namesOrg()) {
            throw new ParameterException(spec.commandLine(), "a backup holds every Org, so name none");
        }
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException(file + " exists, and a backup replaces no file; choose another name");
        }
        if (!Files.isDirectory(requireNonNull(file.toAbsolutePath().getParent()))) {
            throw new IOException("the folder of " + file + " doesn't exist");
        }
        var backup = new BackupFile(file, passphrase.fresh());
        try (Kubernetes kubernetes = kube.connect();
                Response response = new PaddockApi(kubernetes.withoutTimeout()).open("GET", "/v1/backup", null)) {
            BackupFormat.Summary summary = backup.write(response.body().byteStream());
            spec.commandLine().getOut().println("backed up " + BackupFile.describe(summary));
            if (summary.damaged() > 0) {
                throw new IOException(
                        "the backup was written, but lacks %d artifacts that are damaged in the store; the operator's log names them"
                                .formatted(summary.damaged()));
            }
        }
        return 0;
    }
}
