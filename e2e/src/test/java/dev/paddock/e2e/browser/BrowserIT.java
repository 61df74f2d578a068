package dev.paddock.e2e.browser;

import static dev.paddock.e2e.browser.Site.navigate;
import static dev.paddock.e2e.browser.Site.step;
import static dev.paddock.e2e.harness.Operations.mayFail;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.paddock.e2e.harness.Agent;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.McpSession;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import dev.paddock.e2e.harness.User;
import dev.paddock.e2e.inspector.Chromium;
import dev.paddock.e2e.inspector.Ui;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What needs the whole product. The operator's {@code SessionsTest} has each action's own cases. */
@ClusterTest
class BrowserIT {
    private static final String PASSWORD = "correct-horse-battery";

    private static JsonNode ok(JsonNode result) {
        assertThat(result.path("status").asText()).as("%s", result).isEqualTo("ok");
        assertThat(Json.texts(result.path("artifacts"), "kind")).contains("screenshot");
        return result;
    }

    private static void fails(JsonNode result, String reason, String... words) {
        assertThat(result.path("reason").asText()).as("%s", result).isEqualTo(reason);
        assertThat(result.path("message").asText()).contains(words);
    }

    private static ObjectNode in(String session, ObjectNode step) {
        step.withObjectProperty("args").put("sessionId", session);
        return step;
    }

    @Test
    void anApprovedSignInShowsThePageAndNeverThePassword(TestOrg org, Upstream upstream) throws IOException {
        Site site = new Site(org, upstream).equip("");
        site.page("welcome", "<title>Welcome</title>You sent BODY");
        String login = site.page("login", """
                <title>Sign in</title><form method=post action=welcome>
                <label>Password <input type=password name=password></label> <button type=submit>Sign in</button>""");
        Resource approver = org.serviceAccount("paddock-approver");
        Run run = org.run(
                Site.ONLINE,
                navigate(login),
                step("type", "{selector: input, text: %s}".formatted(PASSWORD)),
                step("click", "{selector: 'button[type=submit]', requiresApproval: true}"),
                step("read", ""));

        Resource typing = run.awaitGrant(2);
        assertThat(Command.run("paddock", "grants", "--org", org.name()).succeeded())
                .contains(login);
        assertThat(Command.run("paddock", "approve", typing.name(), "--org", org.name())
                        .succeeded())
                .contains(login, "password field \"Password\"", "\"text\":\"[redacted]\"");
        run.awaitGrant(3);
        try (var chromium = new Chromium();
                var ui = new Ui(approver)) {
            Page inbox = ui.open(chromium.tab(), "approvals");
            PlaywrightAssertions.assertThat(inbox.locator(".approval"))
                    .containsText("button \"Sign in\"; sends POST %s with password field \"Password\" = [redacted]"
                            .formatted(login.replace("login", "welcome")));
            PlaywrightAssertions.assertThat(inbox.locator(".approval img")).hasJSProperty("naturalWidth", 1280);
            assertThat(upstream.requests(org)).noneMatch(request -> request.startsWith("POST"));
            inbox.locator("[value=Approved]").click();
            run.awaitSuccess();
        }

        assertThat(Json.texts(upstream.seen(org), "body")).contains("password=" + PASSWORD);
        assertThat(run.operation(4).path("content").asText()).isEqualTo("You sent password=[redacted]");
        String trace = new String(run.artifact("browser/browser_123/trace.jsonl"), UTF_8);
        assertThat(trace).contains("\"action\":\"click\"", "\"method\":\"POST\"");
        JsonNode events = run.events();
        assertThat(List.of(trace, events, run.status(), run.artifacts(), org.list(Resource.PADDOCK, "CapabilityGrant"))
                        .toString())
                .doesNotContain(PASSWORD, Hashes.of(PASSWORD));
        assertThat(run.eventTypes("op-3"))
                .containsExactly(
                        "capability.requested",
                        "artifact.created",
                        "approval.requested",
                        "capability.granted",
                        "sandbox.exec.started",
                        "artifact.created",
                        "sandbox.exec.finished");
        assertThat(run.eventTypes()).doesNotContain("network.denied");
        for (int number = 1; number <= 4; number++) {
            assertThat(run.artifact("operations/op-%d/screenshot.png".formatted(number)))
                    .startsWith(0x89, 'P', 'N', 'G');
        }
        run.assertChainIsWhole();
    }

    @Test
    void aChosenOptionIsSubmitted(TestOrg org, Upstream upstream) {
        Site site = new Site(org, upstream).equip(Site.FREE);
        site.page("ordered", "You sent BODY");
        String form = site.page(
                "order",
                "<form method=post action=ordered><select name=size><option>S<option value=l>Large</select></form>");

        Run run = org.run(
                        Site.ONLINE,
                        navigate(form),
                        step("select", "{selector: select, text: Large}"),
                        step("screenshot", ""),
                        step("submit", "selector: form"),
                        step("read", ""))
                .awaitSuccess();

        assertThat(run.artifact("operations/op-3/screenshot.png")).startsWith(0x89, 'P', 'N', 'G');
        assertThat(run.operation(5).path("content").asText()).isEqualTo("You sent size=l");
    }

    @Test
    void aPageReachesTheAllowedDomainsAlone(TestOrg org, TestOrg wider, Upstream upstream) {
        Site site = new Site(org, upstream).equip("");
        Site control = new Site(wider, upstream).equip("", site.host(), site.alias());
        Run both = wider.run(Site.ONLINE, navigate(reaching(control)), navigate(redirect(control)));
        Agent agent = Agent.of(org);
        Run run = agent.open(Site.ONLINE);

        JsonNode page = ok(agent.perform(run, navigate(reaching(site))));
        assertThat(Json.texts(page.path("blocked"), "host")).containsExactly(site.alias() + ":80");
        eventually("both sockets to finish")
                .until(
                        () -> agent.perform(run, step("read", "")).path("text").asText(),
                        text -> text.contains("own: hello") && text.contains("far: closed"));
        fails(agent.perform(run, navigate(redirect(site))), "domain_not_allowed", site.alias());
        fails(agent.perform(run, navigate(site.url(site.alias(), "far"))), "domain_not_allowed", site.alias());
        for (String url :
                List.of("file:///etc/hosts", "chrome://version", "view-source:" + site.url(site.host(), ""))) {
            fails(agent.perform(run, navigate(url)), "invalid_request", "http");
        }
        fails(
                agent.perform(run, navigate(site.url(site.host(), "redirect?to=file:///etc/hosts"))),
                "upstream_error",
                "UNSAFE_REDIRECT");
        fails(agent.perform(run, navigate("https://" + site.host())), "upstream_error", "ERR_CERT_AUTHORITY_INVALID");

        assertThat(upstream.requests(org)).noneMatch(request -> request.matches("\\w+ /(far|socket/far).*"));
        assertThat(Json.texts(Json.tree(Json.where(run.events(), "type", "network.denied")), "host"))
                .contains(site.alias() + ":80");
        both.awaitSuccess();
        assertThat(upstream.requests(wider))
                .contains(
                        "GET /far/image",
                        "GET /far/frame",
                        "GET /far/fetch",
                        "GET /far/worker",
                        "GET /far/redirect",
                        "GET /socket/far");
    }

    /** A page that asks the site's other name for one thing of each kind. It has loaded once they have all ended. */
    private static String reaching(Site site) {
        return site.page("reaching", """
                <img src=FAR/far/image><iframe src=FAR/far/frame></iframe><iframe id=held></iframe><p id=out>
                <script>
                held.contentDocument.open();
                const socket = (name, url) => new Promise(done => {
                  const opened = new WebSocket(url.replace('http', 'ws') + '/socket/' + name);
                  opened.onmessage = event => done(out.append(` ${name}: ${event.data}`));
                  opened.onerror = () => done(out.append(` ${name}: closed`));
                });
                const worker = new Worker(URL.createObjectURL(new Blob(["fetch('FAR/far/worker').catch(() => 0).then(() => postMessage(0))"])));
                Promise.allSettled([fetch('FAR/far/fetch'), socket('own', 'OWN'), socket('far', 'FAR'), new Promise(done => worker.onmessage = done)])
                  .then(() => held.contentDocument.close());
                </script>""".replace("FAR/", site.url(site.alias(), ""))
                .replace("'FAR'", "'" + site.url(site.alias(), "").replaceFirst("/$", "") + "'")
                .replace("'OWN'", "'" + site.url(site.host(), "").replaceFirst("/$", "") + "'"));
    }

    private static String redirect(Site site) {
        return site.url(site.host(), "redirect?to=" + site.url(site.alias(), "far/redirect"));
    }

    @Test
    void aModelsSessionsAreApartAndOutliveBadInput(TestOrg org, Upstream upstream) {
        Site site = new Site(org, upstream)
                .equip(
                        Site.FREE
                                + ", {name: no-till, effect: Deny, when: 'op == \"browser_step\" && args.url.endsWith(\"till\") && args.action == \"click\"'}");
        String home = site.page("home", """
                Cookie: COOKIE. Stored: <script>document.write(localStorage.who)</script>.
                <a id=in href=../login onclick="localStorage.who = 'me'; alert('Hi')">In</a> <a id=file href=../download>File</a>
                <a id=till href=till>Till</a>
                <button id=hog onclick="for (const all = []; ; ) all.push(new Uint8Array(1 << 26).fill(1))">Hog</button>""");
        site.page("till", "<button>Pay</button>");
        var mcp = McpSession.open(Agent.of(org));

        fails(mcp.perform(step("read", "")), "not_found", "navigate");
        ok(mcp.perform(navigate(home)));
        assertThat(ok(mcp.perform(step("click", "selector: '#in'")))
                        .path("message")
                        .asText())
                .contains("alert dialog was dismissed: Hi");
        ok(mcp.perform(navigate(home)));
        ok(mcp.perform(in("other", navigate(home))));
        assertThat(ok(mcp.perform(in("other", step("read", "")))).path("text").asText())
                .startsWith("Cookie: None. Stored: undefined.");
        assertThat(Json.texts(ok(mcp.perform(in("other", step("close", "")))).path("artifacts"), "path"))
                .contains("browser/other/trace.jsonl");
        ok(mcp.perform(in("other", navigate(home))));
        ok(mcp.perform(in("other", step("close", ""))));

        JsonNode nothing = mcp.perform(step("click", "selector: '#nothing'"));
        fails(nothing, "not_found", "matches nothing");
        assertThat(Json.texts(nothing.path("artifacts"), "kind")).contains("screenshot");
        fails(mcp.perform(step("click", "selector: a")), "invalid_request", "3 elements", "#file");
        fails(mcp.perform(step("click", "{selector: a, text: In}")), "invalid_request", "args.text");
        assertThat(ok(mcp.perform(step("click", "selector: '#file'")))
                        .path("message")
                        .asText())
                .contains("download of report.csv was refused");
        fails(
                mcp.perform(step("navigate", "{url: '%s', timeoutMs: 1000}".formatted(site.url(site.host(), "hang")))),
                "timeout",
                "did not finish loading");
        ok(mcp.perform(step("click", "selector: '#till'")));
        fails(mcp.perform(step("click", "selector: button")), "policy_denied", "no-till");
        ok(mcp.perform(navigate(home)));
        assertThat(ok(mcp.perform(step("read", ""))).path("text").asText())
                .startsWith("Cookie: who=me; seen=yes. Stored: me.");

        assertThat(mcp.perform(step("click", "selector: '#hog'"))
                        .path("message")
                        .asText())
                .contains("memory");
        ok(mcp.perform(navigate(home)));
        assertThat(mcp.perform(Operations.op("artifact_list", ""))
                        .path("status")
                        .asText())
                .isEqualTo("ok");
    }

    @Test
    void aBrowserThatIsEndedSaysWhyAndLeavesTheRunUsable(TestOrg org, Upstream upstream) {
        String page = new Site(org, upstream).equip("").page("empty", "");
        Resource manifest = org.resource(Resource.PADDOCK, "RunnerManifest", "toolbox");
        manifest.patch("spec: {resources: {processes: 16}}");
        manifest.awaitReady();

        Run run = org.run(
                Site.ONLINE, mayFail(navigate(page)), mayFail(navigate(page)), Operations.op("artifact_list", ""));

        assertThat(run.awaitSuccess().outcomes())
                .as("%s", run.status())
                .containsExactly("process_limit_exceeded", "process_limit_exceeded", "ok");
        assertThat(run.operation(2).path("message").asText()).contains("the browser of session browser_123 has ended");
    }

    @Test
    void anApprovalIsForThePageAsItWas(TestOrg org, Upstream upstream) {
        Site site = new Site(org, upstream).equip("");
        site.page("price", "1");
        String shop = site.page("shop", """
                <form method=post action=bought><button>Buy for 1</button></form>
                <script>new Worker(URL.createObjectURL(new Blob(['setInterval(() => postMessage(0), 200)']))).onmessage = async () => {
                  const price = await (await fetch('price')).text();
                  document.querySelector('button').innerText = 'Buy for ' + price;
                  fetch('../shows/' + price);
                }</script>""");
        User approver = org.approver();
        Run run = org.run(Site.ONLINE, navigate(shop), step("click", "selector: button"));
        Resource grant = run.awaitGrant(2);
        assertThat(grant.get().at("/spec/request/page/element").asText()).startsWith("button \"Buy for 1\"");

        site.page("price", "1000");
        eventually("the new price").until(() -> upstream.requests(org).contains("GET /shows/1000"));
        assertThat(approver.decide(grant, "Approved")).isEmpty();

        assertThat(run.await("Failed", "not_found").message()).contains("the page has moved on", "Buy for 1000");
        assertThat(upstream.requests(org)).noneMatch(request -> request.startsWith("POST"));
    }
}
