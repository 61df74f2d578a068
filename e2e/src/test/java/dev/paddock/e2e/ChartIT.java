package dev.paddock.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Helm makes of the chart, for values that the installed release doesn't have. */
@ClusterTest
class ChartIT {

    private static final String IMAGE = "--set=image.repository=registry.example.com:5000/paddock";

    @Test
    void needsOnlyTheImageAndAlwaysRendersTheSame() {
        assertThat(render().failed()).contains("image.repository");
        assertThat(render(IMAGE).succeeded()).isEqualTo(render(IMAGE).succeeded());
    }

    @Test
    void followsTheReleasesNamespace() {
        assertThat(render(IMAGE, "--namespace=elsewhere").succeeded())
                .contains("system:serviceaccount:elsewhere:paddock")
                .doesNotContain("paddock-system");
    }

    @Test
    void letsTheClusterChooseTheUser() {
        assertThat(render(IMAGE).succeeded()).contains("runAsUser: 65532", "fsGroup: 65532");
        assertThat(render(IMAGE, "--set=userId=null").succeeded()).doesNotContain("runAsUser:", "fsGroup:");
    }

    @ParameterizedTest
    @CsvSource({
        "revoked.runnerHash={a}, runnerHash",
        "revoked.runnerHashes={latest}, runnerHashes",
        "image.repository=paddock:latest, repository",
        "keys.lifetime=month, lifetime"
    })
    void refusesABadValueByName(String value, String name) {
        assertThat(render(IMAGE, "--set=" + value).failed()).contains("schema", name);
    }

    private static Command render(String... options) {
        return Command.run(Stream.concat(
                        Stream.of(
                                "helm",
                                "template",
                                "paddock",
                                Env.file("helm/paddock").toString()),
                        Stream.of(options))
                .toArray(String[]::new));
    }
}
