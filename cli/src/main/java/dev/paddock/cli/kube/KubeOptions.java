package dev.paddock.cli.kube;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that talks to a cluster. */
public final class KubeOptions {
    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "Default: $KUBECONFIG, else ~/.kube/config, else the pod's ServiceAccount.")
    @Nullable
    Path kubeconfig;

    @Option(names = "--context", paramLabel = "NAME", description = "Default: the kubeconfig's current context.")
    @Nullable
    String context;

    @Option(
            names = "--org",
            paramLabel = "NAME",
            description = "Default: $PADDOCK_ORG, else the Org of the namespace, else the cluster's only one.")
    @Nullable
    String org;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            description = "The Org's namespace, if it isn't org-NAME and you may not read the Org.")
    @Nullable
    String namespace;

    public Kubernetes connect() throws IOException {
        return new Kubernetes(
                Kubeconfig.load(Optional.ofNullable(kubeconfig), Optional.ofNullable(context), System.getenv()));
    }

    /** Whether the command line itself says which Org is meant. */
    public boolean namesOrg() {
        return org != null || namespace != null;
    }

    /** For a resource whose file names its namespace, which then stands in for {@code --namespace}. */
    public void defaultNamespace(String name) {
        namespace = requireNonNullElse(namespace, name);
    }

    /** Records outlive their Org, so for them {@code --org} is taken at its word. Only the name counts. */
    public Org orgOfRecords(Kubernetes kubernetes) throws IOException {
        return org != null && namespace == null ? new Org(org, "org-" + org) : org(kubernetes);
    }

    public Org org(Kubernetes kubernetes) throws IOException {
        Optional<String> name = Optional.ofNullable(org)
                .or(() -> Optional.ofNullable(System.getenv("PADDOCK_ORG"))
                        .filter(variable -> !variable.isEmpty() && namespace == null));
        return new OrgSearch(kubernetes).find(name, Optional.ofNullable(namespace));
    }
}
