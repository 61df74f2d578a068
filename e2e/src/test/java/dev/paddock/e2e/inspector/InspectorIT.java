package dev.paddock.e2e.inspector;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.mayFail;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Operations.python;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.microsoft.playwright.Download;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Response;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import com.sun.net.httpserver.HttpServer;
import dev.paddock.e2e.harness.Fixtures;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/** The tests share a browser and two Orgs, so they take turns. */
@ExtendWith(Fixtures.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class InspectorIT {

    private static final String MARKUP = "\"'><img src=x onerror=alert(1) class=evil><script>alert(2)";
    private static final String PNG =
            "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    private static final String DRAWING =
            "<svg xmlns='http://www.w3.org/2000/svg' class='evil'><script>alert(3)</script></svg>";

    @AutoClose
    private Chromium chromium;

    @AutoClose
    private Ui approver;

    @AutoClose
    private Ui viewer;

    private TestOrg org;
    private TestOrg foreign;
    private Run stopped;
    private Run hidden;
    private final List<String> mishaps = new ArrayList<>();

    @BeforeAll
    void start(TestOrg first, TestOrg second) throws IOException {
        org = first.set("""
                policy:
                  rules:
                    - {name: no-cat, when: 'op == "exec_argv" && args.argv[0] == "cat"', effect: Deny}
                    - {name: ask-first, when: 'op == "exec_argv" && "ask" in args.argv', effect: RequireApproval}
                """).withToolbox();
        foreign = second;
        foreign.apply().awaitReady();
        approver = new Ui(org.serviceAccount("paddock-approver"));
        viewer = new Ui(org.serviceAccount("paddock-viewer"));
        stopped = org.run(
                exec("echo", MARKUP + "\u202e"),
                exec("sleep", "0.3"),
                write("outputs/" + MARKUP + ".html", "content", MARKUP),
                write("outputs/drawing.png", "content", DRAWING),
                write("outputs/dot.png", "contentBase64", PNG),
                mayFail(exec(MARKUP)),
                exec("cat", "secrets"));
        hidden = foreign.run(python("print('no manifest will come')"));
        chromium = new Chromium();
        approver.user().awaitRight("approve", "capabilitygrants.paddock.dev", org.namespace());
        viewer.user().awaitRight("list", "sandboxruns.paddock.dev", org.namespace());
        stopped.awaitEnd();
        hidden.await("Pending", "manifest_not_found");
    }

    @AfterEach
    void nothingRanOrLeft() {
        chromium.closeTabs();
        List<String> seen = List.copyOf(mishaps);
        mishaps.clear();
        assertThat(seen).isEmpty();
    }

    @Test
    void runShowsWhatItDidAndWhyItWasStopped() {
        Page tab = viewer.open(tab(), "");
        link(tab, stopped.name()).click();

        assertThat(tab.locator(".banner")).containsText(Pattern.compile("Stopped at op-7\\s+policy_denied"));
        assertThat(operation(tab, 7).locator(".facts")).containsText("no-cat");
        assertThat(tab.locator(".chain"))
                .containsText("All %d entries match".formatted(stopped.events().size()));
        assertThat(tab.locator(".trail li")).containsText(new String[] {
            "release",
            "toolbox",
            org.policyHash().substring(7, 19),
            Manifest.toolboxHash().substring(7, 19),
            stopped.pod().name()
        });
        double total = stopped.status()
                .path("operations")
                .valueStream()
                .mapToDouble(step -> step.path("durationMs").asDouble())
                .sum();
        assertThat(operation(tab, 2).locator("rect").first().boundingBox().width / trackWidth(tab))
                .isCloseTo(stopped.operation(2).path("durationMs").asDouble() / total, within(0.02));

        operation(tab, 1).locator("summary").click();
        assertThat(operation(tab, 1).locator(".detail > pre")).hasText(MARKUP + "\\u202e");
        assertThat(operation(tab, 1).locator(".entry")).hasCount(4);
        assertThat(operation(tab, 6)).containsText(MARKUP);
        assertThat(tab.locator(".evil")).hasCount(0);

        Download receipt = tab.waitForDownload(link(tab, "Download receipt")::click);
        assertThat(receipt.path()).content().contains("application/vnd.in-toto+json");
    }

    @Test
    void artifactsAreShownButNeverRun() {
        Page tab = viewer.open(tab(), page(stopped) + "&tab=artifacts");
        assertThat(link(tab, "dot.png").locator("img")).hasJSProperty("naturalWidth", 1);
        String disguised = link(tab, "drawing.png").locator("img").getAttribute("src");

        link(tab, MARKUP).click();
        assertThat(tab.locator("h1")).hasText("outputs/" + MARKUP + ".html");
        assertThat(tab.locator(".preview")).hasText(MARKUP);
        Download download = tab.waitForDownload(link(tab, "Download")::click);
        assertThat(download.path()).hasContent(MARKUP);
        assertThat(download.suggestedFilename()).matches("[\\w.]+");

        assertThat(tab.navigate(Ui.address(tab, disguised)).status()).isEqualTo(404);
        tab.navigate(Ui.address(tab, disguised.replaceFirst("^image", "artifact")));
        assertThat(tab.locator(".preview")).hasText(DRAWING);
        assertThat(tab.locator(".evil")).hasCount(0);
    }

    @Test
    void policyStopsMarkupThatGotIn() {
        String inject = """
                () => new Promise(done => {
                  document.addEventListener('securitypolicyviolation', () => done('blocked'));
                  window.ran = () => done('ran');
                  document.body.insertAdjacentHTML('beforeend', '<details open ontoggle="ran()"></details>');
                })""";
        Page tab = chromium.tab();

        assertThat(tab.evaluate(inject)).isEqualTo("ran");
        assertThat(viewer.open(tab, "").evaluate(inject)).isEqualTo("blocked");
    }

    @Test
    void approverDecidesInTheirOwnNameWhileAViewerWatches() {
        Page inbox = approver.open(tab(), "approvals");
        Page watching = viewer.open(tab(), "");
        assertThat(inbox.getByText("Nothing is waiting")).isVisible();

        Run run = org.run(exec("echo", "ask", MARKUP, "p\u0430y"), exec("echo", "ask", "again"));

        assertThat(inbox.locator(".word")).hasText(new String[] {"echo", "ask", MARKUP, "p\\u0430y"});
        assertThat(inbox.locator("#waiting")).hasText("1");
        link(watching, run.name()).click();
        link(watching, "Review").click();
        assertThat(watching.locator(".decision")).containsText("You may not decide this");
        assertThat(watching.locator(".decision button")).hasCount(0);
        Resource grant = run.awaitGrant(1);
        watching.locator(".decision")
                .evaluate("form => form.insertAdjacentHTML('beforeend', '<button name=decision value=Approved>Go')");
        button(watching, "Go").click();
        assertThat(watching.getByRole(AriaRole.ALERT)).containsText("cannot patch");
        assertThat(grant.get().path("spec").has("decision")).isFalse();

        watching.navigate(Ui.address(watching, page(run)));
        button(inbox, "Approve").click();
        assertThat(inbox.locator(".banner")).containsText("Approved: exec_argv in " + run.name());
        assertThat(grant.get().at("/spec/decidedBy").asText())
                .isEqualTo(approver.user().name());
        assertThat(inbox.locator(".word").last()).hasText("again");
        button(inbox, "Deny").click();

        assertThat(watching.locator(".banner")).containsText(Pattern.compile("Stopped at op-2\\s+approval_denied"));
        assertThat(operation(watching, 1).locator(".verdict"))
                .containsText("approved by " + approver.user().name());
        assertThat(watching.locator(".chain")).containsText("match the signed receipt");

        run.resource().delete();
        run.resource().awaitGone();
        watching.navigate(Ui.address(watching, "runs?name=" + run.name()));
        link(watching, run.name()).click();
        assertThat(watching.locator(".heading")).containsText("resource deleted");
    }

    @Test
    void noOtherPageOrLocalUserRidesOnIt() throws IOException {
        Page tab = chromium.tab();
        tab.navigate(approver.opened());
        assertThat(link(tab, stopped.name())).isVisible();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(Path.of(URI.create(approver.opened())))))
                .isEqualTo("rw-------");
        String runs = tab.url();

        Page stranger = chromium.tab();
        assertThat(stranger.navigate(runs).status()).isEqualTo(403);
        assertThat(stranger.navigate(approver.link() + "0").status()).isEqualTo(403);

        // A neighbour on another port, who has somehow learnt the address.
        var cookies = new CopyOnWriteArrayList<String>();
        String decide = Ui.address(tab, "decide");
        byte[] form = "<form method=post action='%s'><button>Go</button></form>"
                .formatted(decide)
                .getBytes(UTF_8);
        var neighbour =
                HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0, "/", exchange -> {
                    try (exchange) {
                        cookies.add(String.valueOf(exchange.getRequestHeaders().getFirst("Cookie")));
                        exchange.getResponseHeaders().set("Content-Type", "text/html");
                        exchange.sendResponseHeaders(200, form.length);
                        exchange.getResponseBody().write(form);
                    }
                });
        neighbour.start();
        try {
            tab.navigate("http://127.0.0.1:" + neighbour.getAddress().getPort());
            Response answer = tab.waitForResponse(decide, button(tab, "Go")::click);
            assertThat(answer.status()).isEqualTo(403);
            assertThat(cookies).containsOnly("null");
        } finally {
            neighbour.stop(0);
        }
    }

    @Test
    void anotherOrgStaysOutOfSightUntilARoleAllowsIt() {
        Page tab = viewer.open(tab(), "");
        assertThat(link(tab, stopped.name())).isVisible();
        assertThat(tab.content()).doesNotContain(foreign.name(), hidden.name());
        String hash = stopped.artifacts().at("/0/hash").asText();
        String query = "?org=%s&run=%s&hash=%s".formatted(foreign.name(), hidden.name(), hash);
        for (String page :
                List.of("runs", "run", "operation", "chain", "receipt", "artifact", "image", "download", "org")) {
            assertThat(tab.navigate(Ui.address(tab, page + query)).status())
                    .as(page)
                    .isEqualTo(403);
        }
        String id = hidden.resource().get().at("/metadata/uid").asText();
        assertThat(tab.navigate(Ui.address(tab, "run?org=%s&run=%s".formatted(org.name(), id)))
                        .status())
                .isEqualTo(404);

        Page allowed = approver.open(tab(), "");
        Kube.create(foreign.resource("rbac.authorization.k8s.io/v1", "RoleBinding", "guest")
                .with("""
                        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: paddock-viewer}
                        subjects: [{kind: User, name: '%s'}]
                        """.formatted(approver.user().name())));
        link(allowed, hidden.name()).click();
        assertThat(allowed.locator(".banner")).containsText(Pattern.compile("Waiting to start\\s+manifest_not_found"));
    }

    @Test
    void filtersNarrowTheListByKeyboard() {
        Page tab = viewer.open(tab(), "");
        tab.keyboard().press("/");
        tab.keyboard().type(MARKUP);
        tab.keyboard().press("Enter");
        assertThat(tab.getByText("No run matches")).isVisible();
        assertThat(tab.getByLabel("Name")).hasValue(MARKUP);

        tab.getByLabel("Name").fill(stopped.name());
        tab.getByText("More filters").click();
        tab.getByLabel("Runner hash").fill("nonsense");
        button(tab, "Filter").click();
        assertThat(tab.getByRole(AriaRole.ALERT)).containsText("runner can't be \"nonsense\"");

        tab.navigate(tab.url().replace("nonsense", Manifest.toolboxImage()).replace("last=", "last=1h"));
        assertThat(tab.locator("tbody tr")).hasCount(1);
        tab.keyboard().press("j");
        tab.keyboard().press("Enter");
        assertThat(tab.locator("h1")).hasText(stopped.name());
    }

    @Test
    void orgShowsItsManifestsAndDenials() {
        Page tab = viewer.open(tab(), "orgs");
        link(tab, org.name()).click();

        assertThat(tab.locator(".manifests tbody tr"))
                .containsText(Pattern.compile(
                        "toolbox.*Ready.*release.*in \\d+ (days|hours|minutes).*No pool", Pattern.DOTALL));
        assertThat(tab.locator(".legend")).containsText("policy_denied 1");
        assertThat(tab.locator(".chart rect").first()).isVisible();
        tab.locator("tr", new Page.LocatorOptions().setHasText("no-cat"))
                .getByRole(AriaRole.LINK)
                .click();
        assertThat(operation(tab, 7)).hasAttribute("open", "");
    }

    @Test
    void pagesFitAPhoneInLightAndDark() {
        Page tab = viewer.open(tab(), "");
        String background = "getComputedStyle(document.body).backgroundColor";
        Object light = tab.evaluate(background);
        tab.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(ColorScheme.DARK));
        assertThat(tab.evaluate(background)).isNotEqualTo(light);

        tab.setViewportSize(360, 740);
        for (String page : List.of("runs", page(stopped), page(stopped) + "&tab=events", "org?org=" + org.name())) {
            tab.navigate(Ui.address(tab, page));
            assertThat(tab.evaluate("""
                    [...document.querySelectorAll('body *')]
                      .filter(each => each.checkVisibility() && !each.closest('.clip') && each.getBoundingClientRect().right > 360)
                      .map(each => each.outerHTML.slice(0, 80))""")).as(page).isEqualTo(List.of());
        }
    }

    /** One that notes any dialog, script error, breach of the content policy, and request that leaves the Inspector. */
    private Page tab() {
        Page tab = chromium.tab();
        tab.onDialog(dialog -> {
            mishaps.add("dialog " + dialog.message());
            dialog.dismiss();
        });
        tab.onPageError(mishaps::add);
        tab.onConsoleMessage(message -> {
            if (message.text().contains("Content Security Policy")) {
                mishaps.add(message.text());
            }
        });
        tab.onRequest(request -> {
            if (!request.url().matches("(http://127\\.0\\.0\\.1:|data:).*")) {
                mishaps.add(request.url());
            }
        });
        return tab;
    }

    private static ObjectNode write(String path, String field, String content) {
        return op("artifact_write", "{path: %s, %s: %s}".formatted(Json.tree(path), field, Json.tree(content)));
    }

    private static String page(Run run) {
        return "run?org=" + run.org().name() + "&run=" + run.name();
    }

    private static double trackWidth(Page tab) {
        return ((Number) tab.locator(".track").first().evaluate("track => track.clientWidth")).doubleValue();
    }

    private static Locator operation(Page tab, int number) {
        return tab.locator(".operation").nth(number - 1);
    }

    private static Locator link(Page tab, String name) {
        return tab.getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName(name));
    }

    private static Locator button(Page tab, String name) {
        return tab.getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name));
    }
}
