package dev.paddock.operator.browser;

import static dev.paddock.core.Reason.UPSTREAM_ERROR;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;

/** What each action does to a tab. Clicks and keys are real input, which a page can't tell from a person's. */
record Actions(Tab tab, Deadline deadline) {

    void navigate(String url) {
        tab.loading.announce();
        JsonNode answer = tab.call("Page.navigate", Json.object().put("url", url), deadline);
        if (answer.path("isDownload").asBoolean()) {
            throw UPSTREAM_ERROR
                    .because("%s is a download and not a page; fetch it with http_request".formatted(url))
                    .exception();
        }
        // Any other failure leaves an error page, which says more.
        if (answer.path("errorText").asText().equals("net::ERR_ABORTED")) {
            throw UPSTREAM_ERROR
                    .because("%s gave no page to show".formatted(url))
                    .exception();
        }
    }

    void click() {
        JsonNode point = tab.run("point", deadline);
        ObjectNode mouse = Json.object()
                .put("x", point.path("x").asDouble())
                .put("y", point.path("y").asDouble());
        tab.tell("Input.dispatchMouseEvent", mouse.put("type", "mouseMoved"));
        mouse.put("button", "left").put("clickCount", 1);
        tab.tell("Input.dispatchMouseEvent", mouse.put("type", "mousePressed"));
        tab.call("Input.dispatchMouseEvent", mouse.put("type", "mouseReleased"), deadline);
    }

    /** Replaces what the field holds. */
    void type(String text) {
        if (!tab.run("focus", deadline, text).path("done").asBoolean()) {
            if (text.isEmpty()) {
                press("Delete", 46, "");
            } else {
                tab.call("Input.insertText", Json.object().put("text", text), deadline);
            }
        }
    }

    void select(String option) {
        tab.run("select", deadline, option);
    }

    void submit() {
        if (!tab.run("submit", deadline).path("done").asBoolean()) {
            press("Enter", 13, "\r");
        }
    }

    private void press(String key, int code, String text) {
        ObjectNode event = Json.object().put("key", key).put("code", key).put("windowsVirtualKeyCode", code);
        tab.tell(
                "Input.dispatchKeyEvent",
                event.deepCopy().put("type", "keyDown").put("text", text));
        tab.call("Input.dispatchKeyEvent", event.put("type", "keyUp"), deadline);
    }
}
