package dev.paddock.operator.browser;

import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.NOT_FOUND;
import static dev.paddock.core.Reason.TIMEOUT;
import static dev.paddock.core.Reason.UPSTREAM_ERROR;
import static dev.paddock.core.operation.BrowserAction.CLICK;
import static dev.paddock.core.operation.BrowserAction.CLOSE;
import static dev.paddock.core.operation.BrowserAction.NAVIGATE;
import static dev.paddock.core.operation.BrowserAction.READ;
import static dev.paddock.core.operation.BrowserAction.SCREENSHOT;
import static dev.paddock.core.operation.BrowserAction.SELECT;
import static dev.paddock.core.operation.BrowserAction.SUBMIT;
import static dev.paddock.core.operation.BrowserAction.TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.operation.BrowserAction;
import dev.paddock.core.operation.Operation.BrowserStep;
import dev.paddock.core.redact.Redactor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The steps, on Debian's Chromium. The tests share one browser, so each also shows that the last left it usable. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SessionsTest {
    private static final String FORM = """
            <title>Order</title><h1>New order</h1><p>Fill <b>this</b> in.
            <form action=/echo method=post>
              <label>Name <input name=action value=old required></label>
              <select name=id><option value=s>Small<option value=l>Large</select>
              <input type=date name=on aria-label=Day>
              <label><input type=checkbox name=gift> Gift</label>
              <button type=submit>Order</button>
            </form>
            <table><tr><td>Toner<td><a href=/echo?toner>More</a></table><p hidden>Unseen
            """;

    private final Sessions sessions = new Sessions(Clock.systemUTC());
    private LocalSite site;

    @BeforeAll
    void serve(@TempDir Path folder) throws IOException {
        site = new LocalSite(folder);
        assumeTrue(Files.exists(LocalSite.CHROMIUM), "Debian's Chromium is not installed");
    }

    @AfterAll
    void end() {
        site.close();
    }

    private static BrowserStep step(BrowserAction action, String selector, String text, long timeoutMs) {
        return new BrowserStep("s", action, "", selector, text, timeoutMs, false);
    }

    private Aim aim(BrowserAction action, String selector) {
        return sessions.aim(sessions.place(step(action, selector, "", 60_000), Redactor.NONE));
    }

    private Outcome perform(Aim aim) {
        return sessions.perform("op", aim, (flags, _) -> site.launch(flags));
    }

    private Outcome take(BrowserStep step) {
        BrowserStep placed = sessions.place(step, Redactor.of(List.of("the-orgs-key"), List.of()));
        try {
            return perform(sessions.aim(placed));
        } catch (RefusedException e) {
            return sessions.missed("op", placed, e.refusal());
        }
    }

    private Outcome take(BrowserAction action, String selector, String text) {
        return take(step(action, selector, text, 60_000));
    }

    private Outcome go(String path, long timeoutMs) {
        return take(step(NAVIGATE, "", "", timeoutMs).at(LocalSite.URL + path));
    }

    private Outcome open(String html) {
        return ok(go(site.page(html), 60_000));
    }

    private Outcome click(String selector) {
        return take(CLICK, selector, "");
    }

    private String read() {
        return ok(take(READ, "", "")).text().orElseThrow();
    }

    private static Outcome ok(Outcome outcome) {
        assertThat(outcome.failure()).isEmpty();
        assertThat(outcome.screenshot().orElseThrow()).startsWith(0x89, 'P', 'N', 'G');
        return outcome;
    }

    private static void fails(Outcome outcome, Reason reason, String... words) {
        assertThat(outcome.failure().map(Refusal::reason)).as("%s", outcome).contains(reason);
        assertThat(outcome.failure().orElseThrow().message()).contains(words);
    }

    private static String field(Outcome outcome, String name) {
        return outcome.fields().path(name).asText();
    }

    @Test
    void aFormIsReadFilledInAndSent() {
        assertThat(field(open(FORM), "title")).isEqualTo("Order");
        assertThat(read()).isEqualTo("""
                # New order
                Fill this in.
                [form]{body > form} Name [text field "Name" = "old"]{input[name="action"]} \
                [select "id" = "Small" of "Small", "Large"]{select[name="id"]} [date field "Day"]{input[name="on"]} \
                [checkbox "Gift" unchecked]{input[name="gift"]} Gift [button "Order"]{body > form > button}
                Toner | [link "More" to http://site.test/echo?toner]{a[href="/echo?toner"]}""");

        ok(take(TYPE, "[name=action]", ""));
        fails(take(SUBMIT, "form", ""), INVALID_REQUEST, "not sent", "Name");
        ok(take(TYPE, "[name=action]", "Zoë"));
        fails(take(SELECT, "select", "Huge"), NOT_FOUND, "\"Small\", \"Large\"");
        ok(take(SELECT, "select", "Large"));
        fails(take(TYPE, "[name=on]", "31/1/27"), INVALID_REQUEST, "2027-01-31");
        ok(take(TYPE, "[name=on]", "2027-01-31"));
        ok(click("[name=gift]"));
        Outcome sent = ok(take(SUBMIT, "form", ""));

        assertThat(field(sent, "url")).isEqualTo("http://site.test/echo");
        assertThat(field(sent, "httpStatus")).isEqualTo("200");
        assertThat(read()).endsWith("action=Zo%C3%AB&id=l&on=2027-01-31&gift=on");
    }

    @Test
    void textGoesIntoFieldsOfEveryKind() {
        open("""
                <input id=find onkeydown="if (event.key == 'Enter') found.innerText = 'Found ' + this.value"><p id=found></p>
                <textarea id=note>old</textarea><div id=rich contenteditable>old <b>words</b></div>
                <input id=count type=number value=7><input id=code maxlength=3>
                <iframe src=http://elsewhere.test/echo></iframe>""");

        ok(take(TYPE, "#find", "<b>'toner\""));
        ok(take(SUBMIT, "#find", ""));
        ok(take(TYPE, "#note", "two\nlines"));
        ok(take(TYPE, "#rich", "new"));
        fails(take(TYPE, "#count", "twelve"), INVALID_REQUEST, "12.5");
        ok(take(TYPE, "#count", "12"));
        fails(take(TYPE, "#code", "1234"), INVALID_REQUEST, "at most 3 characters");

        assertThat(read())
                .contains(
                        "Found <b>'toner\"",
                        "[textarea = \"two lines\"]",
                        "[editor \"new\"]",
                        "[number field = \"12\"]",
                        "[frame of another origin, at http://elsewhere.test/echo]");
    }

    @Test
    void aClickWaitsForThePageOrTheDataThatItAsksFor() {
        open("""
                <p style='height: 3000px'></p>
                <button onclick="fetch('/echo?data').then(r => r.text()).then(t => out.innerText = t)">Load</button>
                <p id=out></p><a href='#/next'>Next</a><a id=away href=/nothing>Away</a>""");

        ok(click("button"));
        assertThat(read()).contains("got data");
        assertThat(field(ok(click("[href='#/next']")), "url")).endsWith("#/next");
        fails(click("#away"), UPSTREAM_ERROR, "the click was done", "HTTP 404");
    }

    @Test
    void aSelectorMustMatchOneThingThatCanBeUsed() {
        open("""
                <button>One</button><button>Two</button><button id=off disabled>Off</button><input id=unseen hidden>
                <p style='position: relative'><a href=/echo>Under</a><i id=veil style='position: absolute; inset: 0'></i>
                <p id=late onclick="setTimeout(() => this.innerHTML = '<u>Here</u>', 500)">Soon""");

        Outcome nothing = click("#nothing");
        fails(nothing, NOT_FOUND, "\"#nothing\" matches nothing");
        assertThat(nothing.screenshot()).isPresent();
        fails(click("button"), INVALID_REQUEST, "3 elements", "[button \"Two\"]{body > button:nth-of-type(2)}");
        fails(click("text=One"), INVALID_REQUEST, "not a CSS selector");
        fails(click("#off"), NOT_FOUND, "disabled");
        fails(take(TYPE, "#unseen", "x"), NOT_FOUND, "not visible");
        fails(take(TYPE, "a", "x"), INVALID_REQUEST, "needs a field");
        fails(click("a"), NOT_FOUND, "covered by", "#veil");
        ok(click("#late"));
        assertThat(ok(take(READ, "u", "")).text()).contains("Here");
    }

    @Test
    void eachSelectorThatReadGivesLeadsToItsOwnElement() {
        var random = new Random(9);
        List<String> names = List.of("", "", "id=twice", "id='1 a'", "id='a >>> b'", "name='q\"'", "name=n", "id=é.x");
        var html = new StringBuilder();
        for (int i = 0; i < 20; i++) {
            html.append(List.of("<div %s>", "<span %s>", "</div>", "<x:y %s>")
                            .get(random.nextInt(4))
                            .formatted(names.get(random.nextInt(names.size()))))
                    .append("<button %s>b%d</button>".formatted(names.get(random.nextInt(names.size())), i));
        }
        open(html + "<div><template shadowrootmode=open><button>b20</button><p><button>b21</button></template></div>"
                + "<iframe src=%s></iframe>".formatted(site.page("<button>b22</button>")));

        List<MatchResult> buttons = Pattern.compile("\\[button \"(b\\d+)\"]\\{(.*?)}")
                .matcher(read())
                .results()
                .toList();
        assertThat(buttons)
                .hasSize(23)
                .allSatisfy(button ->
                        assertThat(aim(CLICK, button.group(2)).element()).isEqualTo("button \"%s\"", button.group(1)));
    }

    @Test
    void clicksReachIntoFramesAndFollowNewTabs() {
        String popup = site.page("<title>Popup</title><button onclick='window.close()'>Done</button>");
        String inner = site.page("<button onclick=\"window.open('%s')\">Open</button>".formatted(popup));
        open("<title>Outer</title><iframe style='margin: 900px 90px; padding: 20px' src=%s></iframe>".formatted(inner));

        assertThat(field(ok(click("iframe >>> button")), "title")).isEqualTo("Popup");
        assertThat(field(ok(click("button")), "title")).isEqualTo("Outer");
        open("<a target=_blank href=/echo>Open</a>");
        assertThat(field(ok(click("a")), "title")).isEqualTo("Echo");
    }

    @Test
    void dialogsAreDismissedAndDownloadsRefused() {
        Outcome opened = open("""
                <script>alert('Hello'); onbeforeunload = event => event.preventDefault()</script>
                <button onclick="this.innerText = confirm('Sure?')">Delete</button><a href=/file>Save</a>""");

        assertThat(field(opened, "message")).isEqualTo("the page's alert dialog was dismissed: Hello");
        assertThat(field(ok(click("button")), "message")).contains("confirm", "Sure?");
        assertThat(read()).contains("\"false\"");
        assertThat(field(ok(click("a")), "message")).contains("the download of report.csv was refused");
        fails(go("/file", 60_000), UPSTREAM_ERROR, "is a download", "http_request");
    }

    @Test
    void aPageThatNeverLoadsIsStoppedAndOneThatHangsIsClosed() {
        open("<script>document.cookie = 'kept=yes'</script><button onclick='for (;;);'>Spin</button>");
        Outcome never = go("/never", 1000);
        fails(never, TIMEOUT, "did not finish loading within 1000 ms");
        assertThat(never.screenshot()).isPresent();

        fails(take(step(CLICK, "button", "", 2000)), TIMEOUT, "stopped responding");
        fails(take(READ, "", ""), TIMEOUT, "navigate again");
        fails(go(site.page("<script>document.write(document.cookie)</script><img src=/never>"), 4000), TIMEOUT, "read");
        assertThat(read()).isEqualTo("kept=yes");
    }

    @Test
    void aCrashIsReportedAndTheNextNavigateStartsAnew() {
        open("<script>document.cookie = 'before=crash'</script>");
        String cookies = "<script>document.write('cookies: ' + document.cookie)</script>";
        site.browsers
                .getLast()
                .descendants()
                .filter(child -> commandLine(child).contains("--type=renderer"))
                .forEach(ProcessHandle::destroyForcibly);
        fails(take(READ, "", ""), UPSTREAM_ERROR, "the page crashed");
        open(cookies);
        assertThat(read()).contains("before=crash");

        LocalSite.kill(site.browsers.getLast());
        fails(take(READ, "", ""), UPSTREAM_ERROR, "the browser of session s has ended", "exited with 137");
        assertThat(field(open(cookies), "message")).contains("a new browser with no cookies");
        assertThat(read()).isEqualTo("cookies:");
    }

    private static String commandLine(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"));
        } catch (IOException _) {
            return "";
        }
    }

    @Test
    void anApproverSeesThePageAndTheElement() throws IOException {
        open(FORM);
        Aim aim = aim(CLICK, "button[type=submit]");
        Aim.View view = aim.view().orElseThrow();

        assertThat(view.title()).isEqualTo("Order");
        assertThat(view.element())
                .isEqualTo("button \"Order\"; sends POST http://site.test/echo with text field \"Name\" = \"old\", "
                        + "select \"id\" = \"Small\", date field \"Day\", checkbox \"Gift\" unchecked");
        assertThat(hasOutline(view.screenshot())).isTrue();
        assertThat(hasOutline(ok(take(SCREENSHOT, "", "")).screenshot().orElseThrow()))
                .isFalse();
        assertThat(field(ok(perform(aim)), "title")).isEqualTo("Echo");
    }

    private static boolean hasOutline(byte[] png) throws IOException {
        return Arrays.stream(ImageIO.read(new ByteArrayInputStream(png)).getRGB(0, 0, 1280, 720, null, 0, 1280))
                .anyMatch(pixel -> pixel == 0xffe0218a);
    }

    @Test
    void nothingIsDoneOnAPageThatHasMovedOn() {
        for (String change : List.of(
                "pay.innerText = 'Pay more'",
                "sum.value = 999",
                "payee.value = 'another'",
                "pay.form.action = '/other'",
                "pay.replaceWith(pay.cloneNode(true))",
                "history.pushState(0, '', '/elsewhere')")) {
            open("""
                    <form action=/paid method=post><input id=sum name=sum value=1><input type=hidden id=payee name=to>
                    <button id=pay>Pay</button></form><script>onkeydown = () => { %s }</script>""".formatted(change));
            Aim aim = aim(CLICK, "#pay");
            Tab tab = aim.session().browser().tab();
            tab.call(
                    "Input.dispatchKeyEvent",
                    Json.object().put("type", "keyDown").put("key", "x"),
                    Deadline.in(60_000));

            fails(perform(aim), NOT_FOUND, "the page has moved on");
        }
        open("""
                <button onmouseover='trap.hidden = false'>Fine</button>
                <a id=trap hidden href=/paid style='position: fixed; inset: 0'></a>""");
        fails(click("button"), NOT_FOUND, "nothing was clicked");
        assertThat(site.requests).noneMatch(request -> request.contains("/paid") || request.contains("/other"));
    }

    @Test
    void aStepCannotClaimToBeOnAnotherPage() {
        String url = field(open("Here"), "url");
        BrowserStep read = step(READ, "", "", 1000);

        assertThat(sessions.place(read, Redactor.NONE).url()).isEqualTo(url);
        assertThat(sessions.place(read.at(url), Redactor.NONE).url()).isEqualTo(url);
        assertThatThrownBy(() -> sessions.place(read.at("http://site.test/safe"), Redactor.NONE))
                .hasMessageContaining("is at " + url);
    }

    @Test
    void aPasswordIsMaskedWhereverThePageRepeatsIt() {
        String page = """
                <form action=/echo><input type=password name=p id=p></form> the-orgs-key
                <button onclick="p.type = 'text'">Show</button>""";
        open(page);
        ok(take(TYPE, "#p", "other words!é"));
        byte[] another = ok(click("button")).screenshot().orElseThrow();
        open(page);
        Aim aim = sessions.aim(sessions.place(step(TYPE, "#p", "open sesame&é", 60_000), Redactor.NONE));
        assertThat(aim.shown().text()).isEqualTo("[redacted]");
        ok(perform(aim));

        assertThat(ok(click("button")).screenshot().orElseThrow()).isEqualTo(another);
        assertThat(read()).contains("= [redacted]").doesNotContain("sesame", "the-orgs-key");
        assertThat(field(ok(take(SUBMIT, "#p", "")), "url")).isEqualTo("http://site.test/echo?p=[redacted]");
        assertThat(read()).isEqualTo("got p=[redacted]");
        assertThat(new String(ok(take(CLOSE, "", "")).trace().orElseThrow(), UTF_8))
                .contains("\"action\":\"type\"", "\"url\":\"http://site.test/echo?p=[redacted]\",\"httpStatus\":200")
                .doesNotContain("sesame");
        assertThatThrownBy(this::read).hasMessageContaining("session s is not open");
    }

    @Test
    void aRunHasAtMostFourSessionsAndAFailedStartTakesNone() {
        var few = new Sessions(Clock.systemUTC());
        Function<String, Aim> aim = id -> few.aim(new BrowserStep(id, NAVIGATE, LocalSite.URL, "", "", 1000, false));
        Sessions.Launcher refusing = (_, _) -> {
            throw Reason.SANDBOX_UNAVAILABLE.because("no Landlock").exception();
        };
        Sessions.Launcher babbling = (_, _) -> new Pipe(
                new ByteArrayInputStream("what\0".getBytes(UTF_8)),
                OutputStream.nullOutputStream(),
                () -> UPSTREAM_ERROR.because("it exited"),
                () -> {});

        fails(few.perform("op", aim.apply("none"), refusing), Reason.SANDBOX_UNAVAILABLE, "no Landlock");
        for (String id : List.of("a", "b", "c", "d")) {
            fails(few.perform("op", aim.apply(id), babbling), UPSTREAM_ERROR, "other than JSON");
        }
        assertThatThrownBy(() -> aim.apply("e")).hasMessageContaining("close one of a, b, c, d");
    }

    @Test
    void aHugePageIsReadUpToALimit() {
        open("<script>document.write('<a href=/x>link</a> words '.repeat(10000))</script>");
        Outcome read = ok(take(READ, "", ""));

        assertThat(field(read, "truncated")).isEqualTo("true");
        assertThat(read.text().orElseThrow()).hasSizeBetween(500 << 10, 513 << 10);
    }
}
