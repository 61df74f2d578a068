package dev.paddock.e2e.browser;

import static dev.paddock.e2e.browser.Site.navigate;
import static dev.paddock.e2e.browser.Site.step;
import static dev.paddock.e2e.harness.Operations.mayFail;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import org.junit.jupiter.api.Test;

@DisruptiveTest
class BrowserRestartIT {

    @Test
    void aRestartEndsTheBrowserAndNotTheRun(TestOrg org, Upstream upstream) {
        String page = new Site(org, upstream).equip("").page("form", "Still here <input>");
        Run run = org.run(
                Site.ONLINE,
                navigate(page),
                mayFail(step("type", "{selector: input, text: words}")),
                navigate(page),
                step("read", ""));
        Resource grant = run.awaitGrant(2);

        Release.restart();

        assertThat(run.awaitSuccess().outcomes()).containsExactly("ok", "not_found", "ok", "ok");
        assertThat(run.operation(2).path("message").asText()).contains("the operator restarted");
        assertThat(run.operation(4).path("content").asText()).startsWith("Still here");
        grant.await("withdrawn", now -> now.at("/status/phase").asText().equals("Withdrawn"));
        Release.awaitApi();
    }
}
