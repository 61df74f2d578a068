package dev.paddock.e2e.operating;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.TestOrg;
import java.io.IOException;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

/** The manual's own commands. Those that install are run by {@code ./dev rehearse}. */
@ClusterTest
class ManualIT {

    @Test
    void firstRunAndEachResourcesExampleDoWhatTheySay(TestOrg org) throws IOException {
        var script = new StringBuilder("exec 2>&1; cd '%s'\n".formatted(Env.scratch()));
        var outputs = new ArrayList<String>();
        for (String name : "first-run runner-manifest sandbox-run capability-grant org".split(" ", -1)) {
            Page page = Page.read(name);
            assertThat(page.script()).as(name).contains("kubectl");
            script.append(page.script().replaceAll("\\bdemo\\b", org.name()));
            outputs.addAll(page.outputs());
        }

        assertThat(Command.run("bash", "-euo", "pipefail", "-c", script.toString())
                        .succeeded())
                .contains(outputs);
    }
}
