package dev.paddock.cli.audit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.core.receipt.Audit;
import dev.paddock.core.receipt.PublicKeys;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.Writer;
import java.util.Iterator;
import java.util.concurrent.Callable;
import okhttp3.Response;
import org.apache.commons.io.input.TeeReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "export",
        description = "Print all of an Org's receipts and events as JSON lines, and verify them on the way.")
final class ExportCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Mixin
    KubeOptions kube;

    @Mixin
    JsonOnly output;

    @Override
    public Integer call() throws IOException {
        PrintWriter out = spec.commandLine().getOut();
        try (Kubernetes kubernetes = kube.connect()) {
            var api = new PaddockApi(kubernetes);
            PublicKeys keys = PublicKeys.parse(KeysCommand.fetch(api));
            try (Response response = api.open("GET", PaddockApi.path(kube.orgOfRecords(kubernetes), "export"), null)) {
                String verdict = verify(new TeeReader(response.body().charStream(), out), keys);
                if (out.checkError()) {
                    throw new IOException("the export could not be written in full");
                }
                spec.commandLine().getErr().println("exported " + verdict);
            }
        }
        return 0;
    }

    private static String verify(Reader export, PublicKeys keys) throws IOException {
        try {
            Iterator<JsonNode> lines = JsonLines.of(export, "the export");
            return Verdicts.export(Audit.export(keys.open(lines.next()), lines, keys));
        } catch (IllegalArgumentException e) {
            // Records that were tampered with are evidence too.
            export.transferTo(Writer.nullWriter());
            throw new IOException("the export was printed, but it does not verify: " + e.getMessage(), e);
        }
    }
}
