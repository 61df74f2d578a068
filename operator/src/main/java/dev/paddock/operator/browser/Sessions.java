package dev.paddock.operator.browser;

import static dev.paddock.core.Reason.NOT_FOUND;
import static dev.paddock.core.Reason.TOO_LARGE;

import dev.paddock.core.Json;
import dev.paddock.core.Names;
import dev.paddock.core.Refusal;
import dev.paddock.core.net.Endpoint;
import dev.paddock.core.operation.BrowserAction;
import dev.paddock.core.operation.Operation.BrowserStep;
import dev.paddock.core.redact.Redactor;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;

/** The browsers of one run. A step is placed on its page, judged, aimed, perhaps approved, and then performed. */
public final class Sessions {
    private static final int MAX_OPEN = 4;

    /** Starts a Chromium with these flags. {@code refused} hears of each host that the gateway doesn't reach for it. */
    public interface Launcher {
        Pipe launch(List<String> flags, BiConsumer<Endpoint, Refusal> refused);
    }

    private final Map<String, Session> open = new ConcurrentSkipListMap<>();
    private final Mask mask = new Mask();
    private final Clock clock;

    public Sessions(Clock clock) {
        this.clock = clock;
    }

    /** Whether Chromium asks for this host by itself. It is never reached, and is no page's doing. */
    public static boolean isChromiumsOwn(Endpoint endpoint) {
        return endpoint.host().name().equals(Browser.NOWHERE);
    }

    /** The step with its page's URL, which rules may therefore trust. Refuses one that names another page. */
    public BrowserStep place(BrowserStep step, Redactor orgs) {
        mask.use(orgs);
        if (step.action() == BrowserAction.NAVIGATE) {
            return step;
        }
        String url = session(step).front().map(tab -> tab.loading.url()).orElse("");
        if (!url.isEmpty() && !step.url().isEmpty() && !step.url().equals(address(url))) {
            throw NOT_FOUND
                    .because(mask.line("the step is for %s, but session %s is at %s; navigate there, or leave url out"
                            .formatted(step.url(), step.sessionId(), url)))
                    .exception();
        }
        return step.at(address(url));
    }

    /** A placed step as it may be recorded while nobody knows what kind of field its text is for. */
    public BrowserStep unaimed(BrowserStep step) {
        return step.at(mask.typed(step.url()))
                .typing(step.action() == BrowserAction.TYPE ? Redactor.MARK : step.text());
    }

    /** Finds what a placed step is for, or refuses. */
    public Aim aim(BrowserStep step) {
        if (step.action() == BrowserAction.NAVIGATE && !open.containsKey(step.sessionId())) {
            if (open.size() >= MAX_OPEN) {
                throw TOO_LARGE
                        .because("a run may have %d sessions at once; close one of %s"
                                .formatted(MAX_OPEN, Names.listed(open.keySet())))
                        .exception();
            }
            return new Session(step.sessionId(), mask, clock).aim(step);
        }
        Aim aim = session(step).aim(step);
        if (aim.secret()) {
            mask.add(step.text());
        }
        return aim;
    }

    /** The outcome of a step that could not be aimed, with a screenshot of the page that it met. */
    public Outcome missed(String operationId, BrowserStep step, Refusal why) {
        return Optional.ofNullable(open.get(step.sessionId()))
                .map(session ->
                        session.conclude(operationId, step, "", Optional.of(why), Json.object(), Optional.empty()))
                .orElseGet(() -> new Outcome(
                        Optional.of(why), Json.object(), Optional.empty(), Optional.empty(), Optional.empty()));
    }

    public Outcome perform(String operationId, Aim aim, Launcher launcher) {
        Session session = aim.session();
        String id = aim.step().sessionId();
        open.put(id, session);
        Outcome outcome =
                session.perform(operationId, aim, () -> launcher.launch(Browser.FLAGS, session.trace::refused));
        if (session.started().isEmpty()
                || (aim.step().action() == BrowserAction.CLOSE
                        && outcome.failure().isEmpty())) {
            open.remove(id);
        }
        return outcome;
    }

    /** Ends every browser, and any step that waits for one. Any thread may call this. */
    public void abort(Refusal cause) {
        open.values().forEach(session -> session.started().ifPresent(browser -> browser.abort(cause)));
    }

    /** What is left of each open session's trace, by its id. */
    public Map<String, byte[]> takeTraces() {
        var traces = new TreeMap<String, byte[]>();
        open.forEach((id, session) -> traces.put(id, session.trace.takeLines()));
        traces.values().removeIf(lines -> lines.length == 0);
        return traces;
    }

    /** A page's URL as a step would spell it. */
    static String address(String url) {
        try {
            return BrowserStep.address(url);
        } catch (IllegalArgumentException _) {
            return url;
        }
    }

    private Session session(BrowserStep step) {
        return Optional.ofNullable(open.get(step.sessionId()))
                .orElseThrow(() -> NOT_FOUND
                        .because(
                                "session %s is not open; begin it with the action navigate".formatted(step.sessionId()))
                        .exception());
    }
}
