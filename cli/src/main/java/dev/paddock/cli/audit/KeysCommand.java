package dev.paddock.cli.audit;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import java.io.IOException;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import picocli.CommandLine.Mixin;
import dev.paddock.cli.api.PaddockApi;
import picocli.CommandLine.Spec;
import dev.paddock.core.Text;

import okhttp3.Response;

@Command(name = "keys", description = "Print every public key that has signed receipts, the current one first.")
public final class KeysCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Mixin
    KubeOptions kube;

    @Override
    public Integer call() throws IOException {
        try (Kubernetes kubernetes = kube.connect()) {
            fetch(new PaddockApi(kubernetes)).lines().map(Text::printable).forEach(spec.commandLine().getOut()::println);
        }
        return 0;
    }

    static String fetch(PaddockApi api) throws IOException {
        try (Response response = api.open("GET", "/v1/keys", null)) {
            return response.body().string();
        }
    }
}
