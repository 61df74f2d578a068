package dev.paddock.operator.browser;

import static dev.paddock.core.Reason.NOT_FOUND;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.RefusedException;
import dev.paddock.core.operation.BrowserAction;
import dev.paddock.core.operation.Operation.BrowserStep;
import dev.paddock.core.redact.Redactor;
import java.util.Optional;

/** The page and the element that a step is for, as they were when it was judged. It is taken on those or not at all. */
public final class Aim {
    /** What an approver sees. The element is outlined in the screenshot. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record View(String url, String title, String element, byte[] screenshot) {}

    private final Session session;
    private final BrowserStep step;
    private final Mask mask;
    private final Optional<Tab> tab;
    private final int document;
    private final String url;
    private final JsonNode element;
    private boolean viewed;

    Aim(Session session, BrowserStep step, Mask mask, Optional<Tab> tab, int document, String url, JsonNode element) {
        this.session = session;
        this.step = step;
        this.mask = mask;
        this.tab = tab;
        this.document = document;
        this.url = url;
        this.element = element;
    }

    /** Whether the step types into a password field. */
    public boolean secret() {
        return step.action() == BrowserAction.TYPE && element.path("password").asBoolean(true);
    }

    /** The step with no password in it. */
    public BrowserStep shown() {
        return step.at(step.action() == BrowserAction.NAVIGATE ? mask.typed(step.url()) : mask.text(url))
                .typing(secret() ? Redactor.MARK : mask.typed(step.text()));
    }

    /** Empty for a {@code navigate}, and when no page is left to close. From now on the page must stay as it is. */
    public Optional<View> view() {
        viewed = true;
        return tab.map(page -> session.guarded(step, () -> {
            Deadline deadline = Deadline.in(Session.PICTURE_MILLIS);
            demandSamePage();
            String title = page.run("outline", deadline, step.action().needsElement())
                    .path("title")
                    .asText();
            byte[] screenshot = page.screenshot(deadline);
            page.run("outline", deadline, false);
            return new View(mask.line(url), mask.line(title), element(), screenshot);
        }));
    }

    Session session() {
        return session;
    }

    BrowserStep step() {
        return step;
    }

    String element() {
        return mask.line(element.path("description").asText());
    }

    /** Nobody minds where a session is closed, unless they were shown the page. */
    void demandSamePageIfViewed() {
        if (viewed && tab.isPresent()) {
            demandSamePage();
        }
    }

    Tab demandSamePage() {
        Tab front = session.browser().tab();
        if (!tab.equals(Optional.of(front))
                || front.loading.document() != document
                || !front.loading.url().equals(url)) {
            throw movedOn(url, front.loading.url());
        }
        return front;
    }

    static RefusedException movedOn(String from, String to) {
        return NOT_FOUND
                .because("the page has moved on since the step was asked for, so nothing was done: %s; read it again"
                        .formatted(from.equals(to) ? to + " was loaded anew" : "it was " + from + " and is " + to))
                .exception();
    }
}
