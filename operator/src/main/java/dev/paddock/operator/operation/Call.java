package dev.paddock.operator.operation;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.operation.Envelope;
import dev.paddock.core.operation.Operation;
import dev.paddock.core.operation.Operation.BrowserStep;
import dev.paddock.core.policy.Facts;
import dev.paddock.core.redact.Redactor;
import dev.paddock.operator.browser.Aim;
import dev.paddock.operator.trust.OrgView;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An operation that has been read, with the Org as it was then.
 *
 * @param size the bytes that it writes or sends
 * @param aim for a browser step, its page and element once they have been found
 */
record Call(
        Run run,
        Envelope envelope,
        Operation operation,
        long size,
        OrgView org,
        Redactor redactor,
        @Nullable Aim aim) {
    Facts facts(Instant now) {
        return new Facts(
                operation,
                size,
                run.request.manifest(),
                run.request.name(),
                run.resource().getMetadata().getLabels(),
                requireNonNullElse(run.request.requestedBy(), ""),
                now);
    }

    Call sized(long bytes) {
        return new Call(run, envelope, operation, bytes, org, redactor, aim);
    }

    Call placed(BrowserStep step) {
        return new Call(run, envelope, step, size, org, redactor, aim);
    }

    Call aimed(Aim found) {
        return new Call(run, envelope, operation, size, org, redactor, found);
    }

    ObjectNode context() {
        return Entries.context(run, envelope);
    }
}
