package dev.paddock.operator.browser;

import static dev.paddock.core.Reason.NOT_FOUND;
import static dev.paddock.core.Reason.TIMEOUT;
import static dev.paddock.core.Reason.UPSTREAM_ERROR;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.operation.BrowserAction;
import dev.paddock.core.operation.Operation.BrowserStep;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One {@code sessionId}: its browser, which is replaced if it crashes, and its trace. One thread takes its steps. */
final class Session {
    static final long PICTURE_MILLIS = 15_000;

    private static final long APPEAR_MILLIS = 2000;
    private static final long POLL_MILLIS = 100;
    private static final long ALIVE_MILLIS = 5000;
    private static final int MAX_READ_CHARS = 512 << 10;

    final Trace trace;

    private final String id;
    private final Mask mask;
    private volatile @Nullable Browser browser;

    Session(String id, Mask mask, Clock clock) {
        this.id = id;
        this.mask = mask;
        trace = new Trace(mask, clock);
    }

    Browser browser() {
        return requireNonNull(browser);
    }

    Optional<Browser> started() {
        return Optional.ofNullable(browser);
    }

    Optional<Tab> front() {
        return started().flatMap(Browser::front);
    }

    /** Finds the element, and changes nothing in the page. {@code step.url()} is the page that the policy has judged. */
    Aim aim(BrowserStep step) {
        if (step.action() == BrowserAction.NAVIGATE || step.action() == BrowserAction.CLOSE) {
            Optional<Tab> tab = front().filter(_ -> step.action() == BrowserAction.CLOSE);
            return new Aim(
                    this,
                    step,
                    mask,
                    tab,
                    tab.map(page -> page.loading.document()).orElse(0),
                    tab.map(page -> page.loading.url()).orElse(""),
                    MissingNode.getInstance());
        }
        return guarded(step, () -> {
            Deadline deadline = Deadline.in(step.timeoutMs());
            browser().tab().loading.forgetExpectations();
            for (Deadline patience = deadline.atMost(APPEAR_MILLIS); ; ) {
                Tab tab = browser().settle(deadline);
                int document = tab.loading.document();
                String url = tab.loading.url();
                if (!Sessions.address(url).equals(step.url())) {
                    throw Aim.movedOn(step.url(), url);
                }
                try {
                    JsonNode element = step.selector().isEmpty()
                            ? MissingNode.getInstance()
                            : tab.run("aim", deadline, step.selector(), step.action());
                    return new Aim(this, step, mask, Optional.of(tab), document, url, element);
                } catch (RefusedException e) {
                    if (e.refusal().reason() != NOT_FOUND || patience.left().toMillis() < 2 * POLL_MILLIS) {
                        throw e;
                    }
                }
                browser().pause(patience.atMost(POLL_MILLIS));
            }
        });
    }

    Outcome perform(String operationId, Aim aim, Supplier<Pipe> launcher) {
        BrowserStep step = aim.step();
        ObjectNode fields = Json.object();
        Optional<String> text = Optional.empty();
        Optional<Refusal> failure = Optional.empty();
        try {
            text = guarded(step, () -> act(aim, launcher, fields));
        } catch (RefusedException e) {
            failure = Optional.of(e.refusal());
        }
        return conclude(operationId, aim.shown(), aim.element(), failure, fields, text);
    }

    /** Takes the screenshot, and tells the trace. */
    Outcome conclude(
            String operationId,
            BrowserStep shown,
            String element,
            Optional<Refusal> failure,
            ObjectNode fields,
            Optional<String> text) {
        Optional<byte[]> screenshot = picture(shown, fields);
        front().ifPresent(tab -> fields.put("url", mask.line(tab.loading.url())));
        List<String> notes = trace.takeNotes();
        if (!notes.isEmpty()) {
            fields.put("message", String.join("; ", notes));
        }
        List<Outcome.Blocked> blocked = trace.takeBlocked();
        if (!blocked.isEmpty()) {
            fields.set("blocked", Json.MAPPER.valueToTree(blocked));
        }
        ObjectNode line = Json.object()
                .put("operationId", operationId)
                .put("action", shown.action().toString())
                .put("url", shown.url())
                .put("selector", shown.selector())
                .put("element", element);
        failure.ifPresent(
                refusal -> line.put("reason", refusal.reason().toString()).put("message", refusal.message()));
        trace.step(line);
        boolean closes = shown.action() == BrowserAction.CLOSE && failure.isEmpty();
        if (closes) {
            started().ifPresent(Browser::end);
        }
        return new Outcome(
                failure.map(refusal -> notes.isEmpty()
                        ? refusal
                        : refusal.reason().because(refusal.message() + "; " + String.join("; ", notes))),
                fields,
                text,
                screenshot,
                closes || trace.isLong() ? Optional.of(trace.takeLines()) : Optional.empty());
    }

    /** Whatever goes wrong becomes a masked refusal that says what to do, and leaves the session usable. */
    <T> T guarded(BrowserStep step, Supplier<T> work) {
        Refusal refusal;
        try {
            return work.get();
        } catch (Tab.Interrupted e) {
            refusal = UPSTREAM_ERROR.because(
                    "the page changed or failed during the step; read it again: " + e.getMessage());
        } catch (RefusedException e) {
            refusal = e.refusal();
        }
        if (refusal.reason() == TIMEOUT && front().isPresent()) {
            refusal = recover(front().get(), step);
        } else if (started().flatMap(Browser::ended).equals(Optional.of(refusal))) {
            refusal = refusal.reason()
                    .because("the browser of session %s has ended, and its cookies with it: %s; navigate to start anew"
                            .formatted(id, refusal.message()));
        }
        throw refusal.reason().because(mask.line(refusal.message())).exception();
    }

    private Optional<String> act(Aim aim, Supplier<Pipe> launcher, ObjectNode fields) {
        BrowserStep step = aim.step();
        switch (step.action()) {
            case NAVIGATE -> {
                launch(launcher);
                change(browser().tabOrNew(), step, fields, actions -> actions.navigate(step.url()));
            }
            case READ -> {
                JsonNode read = aim.demandSamePage()
                        .run(
                                "read",
                                Deadline.in(step.timeoutMs()),
                                !step.selector().isEmpty(),
                                MAX_READ_CHARS);
                if (read.path("truncated").asBoolean()) {
                    fields.put("truncated", true);
                }
                return Optional.of(mask.text(read.path("text").asText()));
            }
            case SCREENSHOT -> {
                Tab tab = aim.demandSamePage();
                if (!step.selector().isEmpty()) {
                    tab.run("reveal", Deadline.in(step.timeoutMs()));
                }
            }
            case CLICK -> change(aim.demandSamePage(), step, fields, Actions::click);
            case TYPE -> change(aim.demandSamePage(), step, fields, actions -> actions.type(step.text()));
            case SELECT -> change(aim.demandSamePage(), step, fields, actions -> actions.select(step.text()));
            case SUBMIT -> change(aim.demandSamePage(), step, fields, Actions::submit);
            case CLOSE -> aim.demandSamePageIfViewed();
        }
        return Optional.empty();
    }

    private void launch(Supplier<Pipe> launcher) {
        Optional<Refusal> crash = started().flatMap(Browser::ended);
        if (browser == null || crash.isPresent()) {
            started().ifPresent(Browser::end);
            crash.ifPresent(cause -> trace.note(
                    "restart", "this is a new browser with no cookies, since the last one ended: " + cause.message()));
            browser = new Browser(launcher.get(), trace);
            browser().start();
        }
    }

    /** Acts, waits for what follows from it, and refuses if that is a page that didn't load. */
    private void change(Tab tab, BrowserStep step, ObjectNode fields, Consumer<Actions> action) {
        Deadline deadline = Deadline.in(step.timeoutMs());
        int document = tab.loading.document();
        tab.loading.forgetExpectations();
        try {
            action.accept(new Actions(tab, deadline));
            if (step.action() != BrowserAction.NAVIGATE && tab.loading.document() == document) {
                // By the answer, the page has announced any navigation that the action caused.
                tab.run("after", deadline);
            }
        } catch (Tab.Interrupted e) {
            if (!tab.loading.isUnderWay()
                    && tab.loading.document() == document
                    && tab.gone().isEmpty()) {
                throw e;
            }
        } catch (RefusedException e) {
            if (!tab.closedItself()) {
                throw e;
            }
        }
        if (tab.closedItself() && front().isEmpty()) {
            return;
        }
        Tab landed = browser().settle(deadline);
        if (landed.equals(tab) ? landed.loading.document() != document : !tab.closedItself()) {
            Optional<Refusal> failure = landed.loading.failure();
            if (landed.loading.status() > 0) {
                fields.put("httpStatus", landed.loading.status());
            }
            failure.ifPresent(refusal -> {
                throw refusal.reason()
                        .because(
                                step.action() == BrowserAction.NAVIGATE
                                        ? refusal.message()
                                        : "the %s was done, but %s".formatted(step.action(), refusal.message()))
                        .exception();
            });
        }
    }

    /** Stops a page that is still loading, and closes one that is stuck in a script. */
    private Refusal recover(Tab tab, BrowserStep step) {
        boolean loading = tab.loading.isUnderWay();
        tab.tell("Page.stopLoading", Json.object());
        try {
            tab.call("Runtime.evaluate", Json.object().put("expression", "0"), Deadline.in(ALIVE_MILLIS));
        } catch (Tab.Interrupted _) {
            // That is an answer too.
        } catch (RefusedException _) {
            Refusal stuck = TIMEOUT.because(
                    "the page stopped responding and was closed; navigate again, and the session keeps its cookies");
            tab.close(stuck);
            return stuck;
        }
        tab.loading.stopped();
        return TIMEOUT.because(
                loading
                        ? "the page did not finish loading within %d ms and was stopped; what has arrived can be read"
                                .formatted(step.timeoutMs())
                        : "the page did not answer within %d ms, so the step may or may not have had its effect"
                                .formatted(step.timeoutMs()));
    }

    private Optional<byte[]> picture(BrowserStep step, ObjectNode fields) {
        for (int tries = 3; front().isPresent(); ) {
            try {
                return Optional.of(guarded(step, () -> {
                    Deadline deadline = Deadline.in(PICTURE_MILLIS);
                    Tab tab = browser().tab();
                    fields.put(
                            "title",
                            mask.line(tab.run("title", deadline).path("title").asText()));
                    return tab.screenshot(deadline);
                }));
            } catch (RefusedException e) {
                if (--tries == 0 || front().isEmpty()) {
                    trace.note(
                            "screenshot",
                            "there is no screenshot: " + e.refusal().message());
                    break;
                }
            }
        }
        return Optional.empty();
    }
}
