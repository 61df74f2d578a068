package dev.paddock.cli.ui;

import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.core.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Serves the Inspector until it is interrupted. */
@Command(name = "ui", description = "Open the Inspector in a browser, with your own identity and rights.")
public final class UiCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--port", paramLabel = "PORT", description = "The port on 127.0.0.1. Default: any free one.")
    int port;

    @Option(names = "--no-browser", description = "Only print the link.")
    boolean noBrowser;

    @Mixin
    KubeOptions kube;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (port < 0 || port > 65_535) {
            throw new ParameterException(spec.commandLine(), "--port must be from 1 to 65535");
        }
        try (Kubernetes kubernetes = kube.connect()) {
            String first = kube.namesOrg() ? "runs?org=" + kube.org(kubernetes).name() : "runs";
            var pages = new Pages(kubernetes);
            pages.demandReachable();
            try (var server = new LocalServer(port, first, pages)) {
                PrintWriter err = spec.commandLine().getErr();
                err.printf(
                        "Whoever has this link acts as %s, until you press Ctrl-C:%n",
                        Text.printable(kubernetes.username()));
                spec.commandLine().getOut().println(server.link());
                if (!noBrowser && !Desktop.open(server.link())) {
                    err.println("No browser could be started; open the link in one.");
                }
                Thread.currentThread().join();
            }
        }
        return 0;
    }
}
