package dev.paddock.e2e.doors;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Agent;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.McpSession;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import org.junit.jupiter.api.Test;

/** What is open at each door when the operator restarts. */
@DisruptiveTest
class DoorsRestartIT {

    @Test
    void anOpenRunASessionAndAWaitingCommandAllGoOn(TestOrg org) {
        Agent agent = Agent.of(org.withToolbox());
        Run run = agent.open("");
        McpSession session = McpSession.open(agent);

        try (var cli = Background.start(CliIT.line(agent.kubeconfig(), "run --manifest later -- echo through"))) {
            JsonNode first = agent.perform(run, InteractiveIT.counted("first", 0));
            session.perform(op("artifact_write", "{path: tmp/a, content: kept}"));
            cli.awaitOutput("is waiting");

            Release.restart();
            Release.awaitApi();
            Kube.create(org.manifest("later").sign().object());

            assertThat(agent.perform(run, InteractiveIT.counted("first", 0))).isEqualTo(first);
            assertThat(agent.perform(run, exec("cat", "outputs/first"))
                            .path("stdout")
                            .asText())
                    .isEqualTo("x");
            assertThat(session.perform(exec("cat", "tmp/a")).path("stdout").asText())
                    .isEqualTo("kept");
            assertThat(cli.awaitExit()).as(cli::output).isZero();
            assertThat(cli.output()).endsWith("through\n");
        }
    }
}
