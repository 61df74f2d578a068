package dev.paddock.operator.browser;

import static dev.paddock.core.Reason.TIMEOUT;
import static dev.paddock.core.Reason.UPSTREAM_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One page of a browser, and the commands that it takes. */
final class Tab {
    private static final String SCRIPT = script();
    private static final Refusal CLOSED = Reason.NOT_FOUND.because("the page closed itself; navigate to another");
    private static final int WIDTH = 1280;
    private static final int HEIGHT = 720;
    private static final long GRACE_MILLIS = 2000;

    /** Chromium rejected a command, as it does when the document is replaced under it. */
    static final class Interrupted extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Interrupted(String message) {
            super(message);
        }
    }

    final String id;
    final String session;
    final Loading loading;

    private final DevTools devTools;
    private final Trace trace;
    private volatile @Nullable Refusal gone;
    private String script = "";
    private int scriptsDocument = -1;

    Tab(String id, String session, DevTools devTools, Trace trace) {
        this.id = id;
        this.session = session;
        this.devTools = devTools;
        this.trace = trace;
        loading = new Loading(id, trace);
    }

    /** A new page waits for this, so that nothing in it goes unseen. */
    void start() {
        tell("Page.enable", Json.object());
        tell("Inspector.enable", Json.object());
        tell(
                "Network.enable",
                Json.object()
                        .put("maxTotalBufferSize", 0)
                        .put("maxResourceBufferSize", 0)
                        .put("maxPostDataSize", 1));
        tell(
                "Page.setInterceptFileChooserDialog",
                Json.object().put("enabled", true).put("cancel", true));
        tell("Emulation.setFocusEmulationEnabled", Json.object().put("enabled", true));
        tell(
                "Emulation.setDeviceMetricsOverride",
                Json.object()
                        .put("width", WIDTH)
                        .put("height", HEIGHT)
                        .put("deviceScaleFactor", 1)
                        .put("mobile", false));
        tell("Runtime.runIfWaitingForDebugger", Json.object());
    }

    void hear(String event, JsonNode params) {
        switch (event) {
            case "Page.javascriptDialogOpening" -> answerDialog(params);
            case "Page.fileChooserOpened" -> trace.note("dialog", "the page asked for a file, and was given none");
            case "Inspector.targetCrashed" ->
                close(
                        UPSTREAM_ERROR.because(
                                "the page crashed, perhaps for want of memory; navigate again, and the session keeps its cookies"));
            default -> loading.hear(event, params);
        }
    }

    /** Nobody has approved the answer to a question, so it is no. Leaving a page is what the step was for. */
    private void answerDialog(JsonNode dialog) {
        String type = dialog.path("type").asText();
        boolean leaving = type.equals("beforeunload");
        trace.note(
                "dialog",
                leaving
                        ? "the page warned against leaving it, and was left"
                        : "the page's %s dialog was dismissed: %s"
                                .formatted(type, dialog.path("message").asText()));
        tell("Page.handleJavaScriptDialog", Json.object().put("accept", leaving));
    }

    Optional<Refusal> gone() {
        return Optional.ofNullable(gone);
    }

    void close(Refusal why) {
        if (gone == null) {
            gone = why;
            devTools.tell(null, "Target.closeTarget", Json.object().put("targetId", id));
        }
    }

    /** Chromium says that it is gone. */
    void detached() {
        gone = gone().orElse(CLOSED);
    }

    boolean closedItself() {
        return CLOSED.equals(gone);
    }

    void tell(String method, ObjectNode params) {
        devTools.tell(session, method, params);
    }

    JsonNode call(String method, ObjectNode params, Deadline deadline) {
        Optional<JsonNode> answer = devTools.ask(session, method, params, () -> gone != null, deadline);
        throwIfGone();
        if (answer.orElseThrow(Tab::late).has("error")) {
            throw new Interrupted(answer.get().at("/error/message").asText());
        }
        return answer.get().path("result");
    }

    /** Calls a function of page.js, in a world that the page's own scripts can't reach. */
    JsonNode run(String function, Deadline deadline, Object... arguments) {
        int document = loading.document();
        if (scriptsDocument != document) {
            JsonNode world = call("Page.createIsolatedWorld", Json.object().put("frameId", id), deadline);
            ObjectNode source =
                    Json.object().put("expression", SCRIPT).set("contextId", world.path("executionContextId"));
            script = call("Runtime.evaluate", source, deadline)
                    .at("/result/objectId")
                    .asText();
            scriptsDocument = document;
        }
        ObjectNode params = Json.object()
                .put("objectId", script)
                .put("functionDeclaration", "function (...given) { return this.run(...given) }")
                .put("returnByValue", true)
                .put("awaitPromise", true);
        Stream.concat(Stream.of(function), Stream.of(arguments))
                .forEach(each ->
                        params.withArrayProperty("arguments").addObject().putPOJO("value", each));
        JsonNode answer = call("Runtime.callFunctionOn", params, deadline);
        if (answer.has("exceptionDetails")) {
            throw new Interrupted(answer.at("/result/description").asText());
        }
        JsonNode value = answer.at("/result/value");
        if (value.has("refused")) {
            throw (value.get("refused").asText().equals("not_found") ? Reason.NOT_FOUND : Reason.INVALID_REQUEST)
                    .because(value.path("message").asText())
                    .exception();
        }
        return value;
    }

    /** Waits until the page has loaded, and briefly for the data that its scripts have asked for since the step began. */
    void settle(Deadline deadline) {
        do {
            devTools.await(() -> gone != null || !loading.isAnnounced(), deadline.atMost(GRACE_MILLIS));
            if (!devTools.await(() -> gone != null || !loading.isUnderWay(), deadline)) {
                throw late();
            }
            devTools.await(() -> gone != null || !loading.awaitsData(), deadline.atMost(GRACE_MILLIS));
        } while (gone == null && loading.isUnderWay());
        loading.forgetExpectations();
    }

    byte[] screenshot(Deadline deadline) {
        String png = call("Page.captureScreenshot", Json.object().put("optimizeForSpeed", true), deadline)
                .path("data")
                .asText();
        try {
            return Base64.getDecoder().decode(png);
        } catch (IllegalArgumentException _) {
            throw new Interrupted("the screenshot is not base64: " + Text.quoted(png));
        }
    }

    private void throwIfGone() {
        gone().ifPresent(why -> {
            throw why.exception();
        });
    }

    private static RuntimeException late() {
        return TIMEOUT.because("the page did not answer in time").exception();
    }

    private static String script() {
        try (InputStream in = requireNonNull(Tab.class.getResourceAsStream("page.js"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
