package dev.paddock.operator.kube;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** What the chart tells the operator, through variables named {@code PADDOCK_*}. */
@ConfigMapping(prefix = "paddock")
public interface Settings {
    /** The release's namespace. */
    String namespace();

    /** The folder of the ledger and the artifacts. */
    @WithDefault("/data")
    Path data();

    /** How long a gateway CA and capability key are given to new pods, such as 30d. */
    String keyLifetime();

    /** Any text. When it changes, the keys are rotated. */
    Optional<String> keyGeneration();

    /** How long a stop waits for operations that go through the gateway. */
    @WithDefault("25")
    int drainSeconds();

    /** Names and addresses for the API's certificate, besides the Service's own. */
    Optional<List<String>> apiHosts();

    /** Address ranges of the cluster that look public, in CIDR form. */
    Optional<List<String>> clusterRanges();
}
