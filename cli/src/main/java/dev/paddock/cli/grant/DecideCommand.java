package dev.paddock.cli.grant;

import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.print.Output;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Sets a grant's decision, and fails unless the operator then acts on it. */
public abstract sealed class DecideCommand implements Callable<Integer> {
    @Command(name = "approve", description = "Let an operation that waits for approval run.")
    public static final class Approve extends DecideCommand {
        Approve() {
            super(Decision.APPROVED);
        }
    }

    @Command(name = "deny", description = "Refuse an operation that waits for approval.")
    public static final class Deny extends DecideCommand {
        Deny() {
            super(Decision.DENIED);
        }
    }

    private final Decision decision;

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "GRANT", description = "Its name, as \"paddock grants\" lists it.")
    String name = "";

    @Mixin
    KubeOptions kube;

    @Mixin
    Output output;

    private DecideCommand(Decision decision) {
        this.decision = decision;
    }

    @Override
    public Integer call() throws IOException {
        try (Kubernetes kubernetes = kube.connect()) {
            var decided = new Grant(decision.make(kubernetes, kube.org(kubernetes), name, Optional.empty()));
            output.printSafe(decided.tree(), decided.inFull());
            if (Decision.UNSETTLED.contains(decided.phase())) {
                spec.commandLine()
                        .getErr()
                        .println("paddock: the decision is saved, and takes effect once the operator is running");
            } else if (!decided.phase().equals(decision.outcome)) {
                throw new IOException("the operation did not run: " + decided.message());
            }
        }
        return 0;
    }
}
