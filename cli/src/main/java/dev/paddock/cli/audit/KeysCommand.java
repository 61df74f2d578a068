package dev.paddock.cli.audit;

import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.core.Text;
import java.io.IOException;
import java.util.concurrent.Callable;
import okhttp3.Response;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "keys", description = "Print every public key that has signed receipts, the current one first.")
public final class KeysCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Mixin
    KubeOptions kube;

    @Override
    public Integer call() throws IOException {
        try (Kubernetes kubernetes = kube.connect()) {
            fetch(new PaddockApi(kubernetes))
                    .lines()
                    .map(Text::printable)
                    .forEach(spec.commandLine().getOut()::println);
        }
        return 0;
    }

    static String fetch(PaddockApi api) throws IOException {
        try (Response response = api.open("GET", "/v1/keys", null)) {
            return response.body().string();
        }
    }
}
