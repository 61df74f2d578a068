package dev.paddock.cli.grant;

import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.kube.Org;
import dev.paddock.cli.print.Output;
import dev.paddock.cli.print.Table;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "grants", description = "List the grants that wait or stand, or show one in full.")
public final class GrantsCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "GRANT", arity = "0..1", description = "Show this grant, with all that would run.")
    @Nullable
    String name;

    @Option(names = "--all", description = "Also list grants that are decided, spent or expired.")
    boolean all;

    @Mixin
    KubeOptions kube;

    @Mixin
    Output output;

    @Override
    public Integer call() throws IOException {

        try (Kubernetes kubernetes = kube.connect()) {
            Org org = kube.org(kubernetes);
            if (name != null) {
                var grant = new Grant(kubernetes.get(org.path(Grant.PLURAL, name)));
                output.printSafe(grant.tree(), grant.inFull());
            } else {
                list(kubernetes
                        .get(org.collection(Grant.PLURAL))
                        .path("items")
                        .valueStream()
                        .sorted(Comparator.comparing(
                                grant -> grant.at("/metadata/creationTimestamp").asText()))
                        .map(Grant::new)
                        .filter(grant -> all || grant.open())
                        .toList());
            }
        }
        return 0;
    }

    private void list(List<Grant> grants) {
        if (output.isJson()) {
            grants.forEach(grant -> output.print(grant.tree(), ""));
        } else {
            Table.print(
                    spec.commandLine().getOut(),
                    Stream.concat(Stream.of(Grant.COLUMNS), grants.stream().map(Grant::row))
                            .toList());
        }
    }
}
