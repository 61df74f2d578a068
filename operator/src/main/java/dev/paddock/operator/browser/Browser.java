package dev.paddock.operator.browser;

import static dev.paddock.core.Reason.CANCELLED;
import static dev.paddock.core.Reason.NOT_FOUND;
import static dev.paddock.core.Reason.TIMEOUT;
import static dev.paddock.core.Reason.UPSTREAM_ERROR;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** One running Chromium and its tabs. Steps go to the newest, as a person's eyes would. */
final class Browser {
    /** Where Chromium's calls home are sent, when no switch turns them off. */
    static final String NOWHERE = "chromium.invalid";

    static final List<String> FLAGS = List.of(
            "--no-startup-window",
            "--no-first-run",
            "--disable-gpu",
            "--disable-extensions",
            "--disable-component-extensions-with-background-pages",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-breakpad",
            "--disable-sync",
            "--disable-field-trial-config",
            "--disable-back-forward-cache",
            "--disable-backgrounding-occluded-windows",
            "--disable-renderer-backgrounding",
            "--disable-background-timer-throttling",
            // A process for each site's frames would cost memory, and without Chromium's sandbox it keeps nothing
            // apart.
            "--disable-site-isolation-trials",
            "--disable-features=HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,AutofillServerCommunication,Translate,"
                    + "OptimizationHints,MediaRouter,NetworkTimeServiceQuerying,PaintHolding,AimEnabled,"
                    + "PreconnectToSearch,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
                    + "InitialWebUI,WebUIReloadButton",
            "--enable-features=CDPScreenshotNewSurface",
            "--webrtc-ip-handling-policy=disable_non_proxied_udp",
            "--password-store=basic",
            "--mute-audio",
            "--hide-scrollbars",
            "--gaia-url=https://" + NOWHERE,
            "--google-base-url=https://" + NOWHERE,
            "--gcm-checkin-url=https://" + NOWHERE,
            "--component-updater=url-source=https://" + NOWHERE);

    private static final long START_MILLIS = 60_000;
    private static final int MAX_TABS = 8;

    private final Pipe pipe;
    private final DevTools devTools;
    private final Trace trace;
    private final List<Tab> tabs = new CopyOnWriteArrayList<>();
    private volatile Refusal lastLoss = NOT_FOUND.because("the session has no page; navigate to one");
    private volatile boolean tabAnnounced;
    private String context = "";

    Browser(Pipe pipe, Trace trace) {
        this.pipe = pipe;
        this.trace = trace;
        devTools = new DevTools(pipe);
    }

    /** Its pages share a context that is kept in memory, so no cookie reaches a disk. */
    void start() {
        devTools.start(this::hear);
        context = call("Target.createBrowserContext", Json.object())
                .path("browserContextId")
                .asText();
        call(
                "Browser.setDownloadBehavior",
                Json.object()
                        .put("behavior", "deny")
                        .put("browserContextId", context)
                        .put("eventsEnabled", true));
        ObjectNode attach = Json.object()
                .put("autoAttach", true)
                .put("waitForDebuggerOnStart", true)
                .put("flatten", true);
        attach.putArray("filter").addObject().put("type", "page");
        call("Target.setAutoAttach", attach);
    }

    Optional<Tab> front() {
        return ended().isPresent()
                ? Optional.empty()
                : tabs.stream().filter(tab -> tab.gone().isEmpty()).reduce((_, later) -> later);
    }

    /** The front tab, or the reason why there is none. */
    Tab tab() {
        return front().orElseThrow(() -> ended().or(
                        () -> tabs.stream().flatMap(tab -> tab.gone().stream()).findAny())
                .orElse(lastLoss)
                .exception());
    }

    Tab tabOrNew() {
        if (front().isEmpty()) {
            call("Target.createTarget", Json.object().put("url", "about:blank").put("browserContextId", context));
            Deadline deadline = Deadline.in(START_MILLIS);
            devTools.await(() -> front().isPresent(), deadline);
            tab().call("Page.getFrameTree", Json.object(), deadline);
            tab().loading.stopped();
        }
        return tab();
    }

    /** Waits for the front tab to load, through any tab that opens or closes meanwhile. */
    Tab settle(Deadline deadline) {
        while (true) {
            devTools.await(() -> !tabAnnounced, deadline.atMost(5000));
            tabAnnounced = false;
            Tab tab = tab();
            tab.settle(deadline);
            if (tab.gone().isPresent() && !tab.closedItself()) {
                throw tab.gone().get().exception();
            }
            if (tab.equals(tab()) || deadline.passed()) {
                return tab();
            }
        }
    }

    void pause(Deadline until) {
        devTools.await(() -> false, until);
    }

    Optional<Refusal> ended() {
        return devTools.ended();
    }

    /** Doesn't wait. */
    void abort(Refusal cause) {
        devTools.fail(cause);
    }

    /** Returns once its session's name is free again. */
    void end() {
        abort(CANCELLED.because("the browser was closed"));
        pipe.end().run();
    }

    private JsonNode call(String method, ObjectNode params) {
        JsonNode answer = devTools.ask(null, method, params, () -> false, Deadline.in(START_MILLIS))
                .orElse(null);
        if (answer == null || answer.has("error")) {
            Refusal cause = answer == null
                    ? TIMEOUT.because("it did not answer within a minute")
                    : UPSTREAM_ERROR.because("it refused %s: %s"
                            .formatted(method, answer.at("/error/message").asText()));
            abort(cause);
            throw cause.exception();
        }
        return answer.path("result");
    }

    private void hear(JsonNode event) {
        JsonNode params = event.path("params");
        String method = event.path("method").asText();
        switch (method) {
            case "Target.attachedToTarget" -> attach(params);
            case "Target.detachedFromTarget" -> detach(find(params));
            case "Page.windowOpen" -> tabAnnounced = true;
            case "Browser.downloadWillBegin" ->
                trace.note(
                        "download",
                        "the download of %s was refused; fetch %s with http_request"
                                .formatted(
                                        params.path("suggestedFilename").asText(),
                                        params.path("url").asText()));
            default -> {
                Tab tab = find(event);
                if (tab != null) {
                    tab.hear(method, params);
                }
            }
        }
    }

    private void attach(JsonNode params) {
        var tab = new Tab(
                params.at("/targetInfo/targetId").asText(),
                params.path("sessionId").asText(),
                devTools,
                trace);
        if (front().isPresent()) {
            tab.loading.announce();
            trace.note("tab", "the page opened a new tab, and steps now go to that");
        }
        tabs.add(tab);
        if (tabs.size() > MAX_TABS) {
            tabs.removeFirst().close(NOT_FOUND.because("the tab was closed, as the oldest of too many"));
        }
        tabAnnounced = false;
        tab.start();
    }

    private void detach(@Nullable Tab tab) {
        if (tab != null) {
            if (tab.gone().isEmpty()) {
                trace.note("tab", "the page closed its tab");
            }
            tab.detached();
            lastLoss = tab.gone().orElseThrow();
            tabs.remove(tab);
            front().ifPresent(next -> next.tell("Page.bringToFront", Json.object()));
        }
    }

    private @Nullable Tab find(JsonNode holder) {
        String session = holder.path("sessionId").asText();
        return tabs.stream()
                .filter(tab -> tab.session.equals(session))
                .findAny()
                .orElse(null);
    }
}
