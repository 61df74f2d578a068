package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.CANCELLED;
import static dev.paddock.core.Reason.DOMAIN_NOT_ALLOWED;
import static dev.paddock.core.Reason.TOOL_NOT_ALLOWED;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.net.Endpoint;
import dev.paddock.core.net.Method;
import dev.paddock.core.net.Url;
import dev.paddock.operator.browser.Sessions;
import dev.paddock.operator.egress.Caller;
import dev.paddock.operator.egress.Cancellation;
import dev.paddock.operator.egress.ChildProxy;
import dev.paddock.operator.egress.Receiver;
import dev.paddock.operator.egress.Relays;
import dev.paddock.operator.gateway.Relayed;
import dev.paddock.operator.kube.Threads;
import dev.paddock.operator.trust.Catalog;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.ToIntFunction;

/** What one browser asks of the proxy, during steps and between them. It reaches the manifest's domains and no tool. */
record BrowserCalls(Run run, Catalog catalog, Relays relays, BiConsumer<Endpoint, Refusal> refused)
        implements ChildProxy.Calls {
    /** How long what was sent just before may take to reach its host. */
    private static final Duration LAST_BYTES = Duration.ofSeconds(2);

    void serve(Relayed connection) {
        // Chromium ends a connection only to drop it. A host that never answers would otherwise keep one of its few.
        var cancellation = new Cancellation();
        connection.onEnd(() -> Threads.after(
                LAST_BYTES,
                "dropped",
                () -> cancellation.cancel(CANCELLED.because("the browser dropped the request"))));
        try (var _ = cancellation.within(run.cancellation)) {
            ChildProxy.withoutToken(relays, this, cancellation).serve(connection.input(), connection.output());
        } catch (IOException _) {
            // The browser has gone, or the answer broke off and the page sees it unfinished.
        }
    }

    @Override
    public void tool(ObjectNode args, Receiver receiver) {
        throw TOOL_NOT_ALLOWED.because("a browser can't call a tool").exception();
    }

    @Override
    public void host(Method method, Url url, ToIntFunction<Caller> relay) {
        if (Sessions.isChromiumsOwn(url.endpoint())) {
            throw DOMAIN_NOT_ALLOWED.because("Chromium may not call home").exception();
        }
        try {
            run.manifestCheck().refusalToBrowse(url).ifPresent(refusal -> {
                throw refusal.exception();
            });
            var _ = relay.applyAsInt(InGateway.caller(catalog.orgOf(run.request.namespace())));
        } catch (RefusedException e) {
            if (e.refusal().reason() != CANCELLED) {
                refused.accept(url.endpoint(), e.refusal());
            }
            throw e;
        }
    }
}
