package dev.paddock.operator.operation;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.operation.Operation.BrowserStep;
import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Batch;
import dev.paddock.operator.browser.Aim;
import dev.paddock.operator.browser.Pipe;
import dev.paddock.operator.browser.Sessions;
import dev.paddock.operator.egress.Relays;
import dev.paddock.operator.gateway.Dispatch;
import dev.paddock.operator.gateway.RelayedBrowser;
import dev.paddock.operator.ledger.Artifact;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.OrgView;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;

/** Performs a {@code browser_step}. The shell only starts Chromium; it is driven from here. */
@Singleton
final class InBrowser {
    private static final Logger LOG = Logger.getLogger(InBrowser.class);

    /** The Org is as of the last step, since a run that ends with its Org still has traces to keep. */
    private record Browsing(Sessions sessions, OrgView org) {}

    private final Map<String, Browsing> byRun = new ConcurrentHashMap<>();
    private final Catalog catalog;
    private final Relays relays;
    private final ArtifactStore store;
    private final Ledger ledger;
    private final Clock clock;

    InBrowser(Catalog catalog, Relays relays, ArtifactStore store, Ledger ledger, Clock clock) {
        this.catalog = catalog;
        this.relays = relays;
        this.store = store;
        this.ledger = ledger;
        this.clock = clock;
    }

    /** The step as it may be recorded before anyone knows whether its text is a password. */
    BrowserStep unaimed(Call call, BrowserStep step) {
        return sessions(call).unaimed(step);
    }

    /** The call with its page's URL, for the policy to judge. */
    Call placed(Call call, BrowserStep step, Journal journal) {
        Sessions sessions = sessions(call);
        BrowserStep placed = sessions.place(step, call.redactor());
        journal.show(Entries.arguments(sessions.unaimed(placed), call.redactor()));
        return call.placed(placed);
    }

    /** The call with its element. If there is none, the delivery gets the result, and this refuses. */
    Call aimed(Call call, Journal journal, Delivery delivery) {
        Sessions sessions = sessions(call);
        var step = (BrowserStep) call.operation();
        long began = System.nanoTime();
        try {
            Aim aim = sessions.aim(step);
            journal.show(Entries.arguments(aim.shown(), call.redactor()));
            return call.aimed(aim);
        } catch (RefusedException e) {
            delivery.receive(sessions.missed(call.envelope().id(), step, e.refusal()), since(began));
            throw e;
        }
    }

    void perform(Call call, int number, Delivery delivery) {
        long began = System.nanoTime();
        Sessions.Launcher launcher = (flags, refused) -> {
            ObjectNode envelope = Json.object().put("id", call.envelope().id()).put("op", "browser_step");
            envelope.putObject("args")
                    .put("sessionId", ((BrowserStep) call.operation()).sessionId())
                    .putPOJO("flags", flags);
            var calls = new BrowserCalls(call.run(), catalog, relays, refused);
            RelayedBrowser browser = call.run()
                    .seat()
                    .runner()
                    .startBrowser(new Dispatch(call.run().id(), number, envelope, null, calls::serve), delivery);
            return new Pipe(browser.pipe().input(), browser.pipe().output(), browser::cause, browser::end);
        };
        var outcome = sessions(call).perform(call.envelope().id(), requireNonNull(call.aim()), launcher);
        delivery.receive(outcome, since(began));
    }

    /** Ends the run's browsers, and keeps the traces of the sessions that it left open. */
    void finish(Run run, Refusal cause) {
        Browsing browsing = byRun.remove(run.id());
        if (browsing == null) {
            return;
        }
        browsing.sessions().abort(cause);
        try (Batch batch = store.batch(browsing.org().name(), browsing.org().storageBytes())) {
            List<Artifact> traces = browsing.sessions().takeTraces().entrySet().stream()
                    .map(trace -> Artifacts.trace(run, null, trace.getKey(), batch.add(trace.getValue())))
                    .toList();
            batch.publish();
            ledger.write(run.id(), writer -> traces.forEach(trace -> writer.artifact(trace, Entries.context(run))));
        } catch (RefusedException e) {
            LOG.warnf(
                    "run %s ends without its browsers' traces: %s",
                    run.id(), e.refusal().message());
        }
    }

    private Sessions sessions(Call call) {
        Run run = call.run();
        return byRun.compute(
                        run.id(), (_, known) -> new Browsing(known == null ? begin(run) : known.sessions(), call.org()))
                .sessions();
    }

    private Sessions begin(Run run) {
        var sessions = new Sessions(clock);
        var _ = run.cancellation.onCancel(
                () -> sessions.abort(run.cancellation.refusal().orElseThrow()));
        return sessions;
    }

    private static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }
}
