package dev.paddock.e2e.bench;

import static dev.paddock.e2e.browser.Site.step;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Page;
import dev.paddock.e2e.browser.Site;
import dev.paddock.e2e.harness.Agent;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import dev.paddock.e2e.inspector.Chromium;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A step on an open page through the HTTP API, beside Playwright with the same Chromium on this machine. */
@ClusterTest
@ExtendWith(Report.Extension.class)
class BrowserBench {
    private static final int WARM_UPS = 30;
    private static final int COUNT = 60;

    /** Each click changes the page, so that no two screenshots are one artifact. */
    private static final String PAGE = "<h1>Orders</h1><input> <button onclick='this.innerText++'>0</button><table>"
            + "<tr><td>Northwind<td>Toner, black<td>1,200.00<td><a href=#more>More</a>".repeat(100);

    private int typed;

    @Test
    void aStepAndItsScreenshot(TestOrg org, Upstream upstream, Report report) throws Exception {
        String url = new Site(org, upstream).equip(Site.FREE).page("orders", PAGE);
        Agent agent = Agent.of(org);
        Run run = agent.open(Site.ONLINE);
        take(agent, run, Site.navigate(url));
        Samples click = Samples.time(WARM_UPS, COUNT, () -> take(agent, run, step("click", "selector: button")));
        Samples type = Samples.time(
                WARM_UPS,
                COUNT,
                () -> take(agent, run, step("type", "{selector: input, text: n%d}".formatted(typed++))));
        assertThat(take(agent, run, step("read", "selector: button"))
                        .path("text")
                        .asText())
                .contains("\"%d\"".formatted(WARM_UPS + COUNT));

        try (var chromium = new Chromium()) {
            Page page = chromium.tab();
            page.setContent(PAGE);
            Samples theirClick = Samples.time(WARM_UPS, COUNT, () -> {
                page.locator("button").click();
                page.screenshot();
            });
            Samples theirType = Samples.time(WARM_UPS, COUNT, () -> {
                page.locator("input").fill("n" + typed++);
                page.screenshot();
            });
            report.add("Browser step: click and screenshot", click, "Playwright", theirClick, 0.5);
            report.add("Browser step: type and screenshot", type, "Playwright", theirType, 0.5);
        }
    }

    private static JsonNode take(Agent agent, Run run, JsonNode step) {
        JsonNode result = agent.perform(run, step);
        assertThat(result.at("/artifacts/0/kind").asText()).as("%s", result).isEqualTo("screenshot");
        assertThat(result.path("status").asText()).as("%s", result).isEqualTo("ok");
        return result;
    }
}
