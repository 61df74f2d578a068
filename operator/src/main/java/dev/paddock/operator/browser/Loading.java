package dev.paddock.operator.browser;

import static dev.paddock.core.Reason.UPSTREAM_ERROR;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.Text;
import dev.paddock.core.net.Url;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Follows a tab's events, to know which document it shows and what it still waits for. */
final class Loading {
    private static final int MAX_REQUESTS = 256;
    private static final int MAX_URL_BYTES = 32 << 10;

    private record Request(String method, String url) {}

    private final String frame;
    private final Trace trace;
    private final Map<String, Request> requests = new HashMap<>();
    private final Set<String> data = new HashSet<>();
    private String url = "about:blank";
    private int document;
    private boolean announced;
    private boolean underWay;
    private boolean unreachable;
    private String documentRequest = "";
    private int nextStatus;
    private int status;
    private String error = "";

    Loading(String frame, Trace trace) {
        this.frame = frame;
        this.trace = trace;
    }

    synchronized void hear(String event, JsonNode params) {
        boolean main = params.path("frameId").asText().equals(frame);
        String id = Text.shortened(params.path("requestId").asText(), 64);
        switch (event) {
            case "Page.frameRequestedNavigation" ->
                announced |= main && params.path("disposition").asText().equals("currentTab");
            case "Page.frameStartedLoading" -> {
                underWay |= main;
                announced &= !main;
            }
            case "Page.frameStoppedLoading" -> underWay &= !main;
            case "Page.frameNavigated" -> arrive(params.path("frame"));
            case "Page.navigatedWithinDocument" -> {
                if (main) {
                    announced = false;
                    moveTo(params.path("url").asText());
                }
            }
            case "Network.requestWillBeSent" -> request(id, main, params);
            case "Network.responseReceived" ->
                answered(id, params.at("/response/status").asInt(), "");
            case "Network.loadingFinished" -> data.remove(id);
            case "Network.loadingFailed" -> {
                answered(id, 0, params.path("errorText").asText());
                data.remove(id);
            }
            case "Network.webSocketCreated" ->
                trace.add(
                        "websocket", Json.object().put("url", params.path("url").asText()));
            default -> {}
        }
    }

    private void arrive(JsonNode arrived) {
        if (arrived.path("id").asText().equals(frame)) {
            document++;
            underWay = true;
            announced = false;
            unreachable = arrived.has("unreachableUrl");
            status = nextStatus;
            nextStatus = 0;
            requests.clear();
            data.clear();
            moveTo(
                    unreachable
                            ? arrived.get("unreachableUrl").asText()
                            : arrived.path("url").asText()
                                    + arrived.path("urlFragment").asText());
        }
    }

    private void moveTo(String next) {
        url = Text.shortened(next, MAX_URL_BYTES);
        trace.add("page", Json.object().put("url", url));
    }

    private void request(String id, boolean main, JsonNode params) {
        if (params.has("redirectResponse")) {
            answered(id, params.at("/redirectResponse/status").asInt(), "");
        }
        String type = params.path("type").asText();
        if (main && type.equals("Document")) {
            documentRequest = id;
            underWay = true;
            announced = false;
            nextStatus = 0;
            error = "";
        }
        String wanted = params.at("/request/url").asText();
        if (wanted.startsWith("http") && requests.size() < MAX_REQUESTS) {
            requests.put(
                    id, new Request(Text.shortened(params.at("/request/method").asText(), 32), trace.line(wanted)));
            if ((type.equals("XHR") || type.equals("Fetch")) && data.size() < MAX_REQUESTS) {
                data.add(id);
            }
        }
    }

    private void answered(String id, int code, String failure) {
        if (id.equals(documentRequest)) {
            nextStatus = code == 0 ? nextStatus : code;
            error = Text.shortened(failure, 128);
        }
        Request request = requests.remove(id);
        if (request != null) {
            var line = Json.object().put("method", request.method()).put("url", request.url());
            trace.add("request", code == 0 ? line.put("error", failure) : line.put("httpStatus", code));
        }
    }

    /** As Chromium spells it, and not masked. */
    synchronized String url() {
        return url;
    }

    /** Goes up with each new document. */
    synchronized int document() {
        return document;
    }

    /** The document's HTTP status, or 0. */
    synchronized int status() {
        return status;
    }

    /** Why the document is not the one that was wanted, if it isn't. */
    synchronized Optional<Refusal> failure() {
        if (!unreachable && status < 400) {
            return Optional.empty();
        }
        return gatewaysRefusal()
                .map(refusal -> refusal.reason().because("%s was not loaded: %s".formatted(url, refusal.message())))
                .or(() -> Optional.of(UPSTREAM_ERROR.because(
                        status >= 400
                                ? "%s answered HTTP %d".formatted(url, status)
                                : "%s could not be loaded: %s".formatted(url, error))));
    }

    private Optional<Refusal> gatewaysRefusal() {
        try {
            Optional<Refusal> refusal = trace.takeRefusal(Url.parse(url).endpoint());
            // That status was the gateway's own.
            status = refusal.isPresent() ? 0 : status;
            return refusal;
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    /** Says that a navigation should begin in a moment, though it may not. */
    synchronized void announce() {
        announced = true;
    }

    synchronized boolean isAnnounced() {
        return announced;
    }

    synchronized boolean isUnderWay() {
        return underWay;
    }

    synchronized boolean awaitsData() {
        return !data.isEmpty();
    }

    /** No step waits for what has been announced or asked for so far. */
    synchronized void forgetExpectations() {
        announced = false;
        data.clear();
    }

    synchronized void stopped() {
        underWay = false;
        forgetExpectations();
    }
}
