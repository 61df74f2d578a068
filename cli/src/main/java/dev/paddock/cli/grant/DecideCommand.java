package dev.paddock.cli.grant;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.kube.Org;
import dev.paddock.core.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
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
            super("Approved", "Spent");
        }
    }

    @Command(name = "deny", description = "Refuse an operation that waits for approval.")
    public static final class Deny extends DecideCommand {
        Deny() {
            super("Denied", "Denied");
        }
    }

    private static final Duration PATIENCE = Duration.ofSeconds(15);
    private static final Set<String> UNSETTLED = Set.of("Pending", "Approved");

    private final String decision;
    private final String outcome;

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "GRANT", description = "Its name, as \"paddock grants\" lists it.")
    String name = "";

    @Mixin
    KubeOptions kube;

    @Mixin
    Output output;

    private DecideCommand(String decision, String outcome) {
        this.decision = decision;
        this.outcome = outcome;
    }

    @Override
    public Integer call() throws IOException {
        try (Kubernetes kubernetes = kube.connect()) {
            Org org = kube.org(kubernetes);
            String path = org.path(Grant.PLURAL, name);
            var grant = new Grant(kubernetes.get(path));
            if (grant.standing()) {
                throw new IOException(name + " is a standing grant, which needs no decision; delete it to withdraw it");
            }
            if (!grant.open()) {
                throw new IOException(
                        "grant %s is %s, and can't be decided: %s".formatted(name, grant.phase(), grant.message()));
            }
            ObjectNode patch = Json.object();
            // Another grant that has taken the name since is not the one that was read.
            patch.putObject("metadata").set("uid", grant.tree().at("/metadata/uid"));
            patch.putObject("spec").put("decision", decision).put("decidedBy", kubernetes.username());
            var decided = new Grant(kubernetes.await(
                    org.collection(Grant.PLURAL),
                    kubernetes.patch(path, patch),
                    seen -> !UNSETTLED.contains(new Grant(seen).phase()),
                    PATIENCE));
            output.inFull(spec.commandLine().getOut(), decided);
            if (UNSETTLED.contains(decided.phase())) {
                spec.commandLine()
                        .getErr()
                        .println("paddock: the decision is saved, and takes effect once the operator is running");
            } else if (!decided.phase().equals(outcome)) {
                throw new IOException("the operation did not run: " + decided.message());
            }
        }
        return 0;
    }
}
