package dev.paddock.operator.operation;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.operation.Envelope;
import dev.paddock.core.operation.Operation;
import dev.paddock.core.policy.Facts;
import dev.paddock.core.redact.Redactor;
import dev.paddock.operator.trust.OrgView;
import java.time.Instant;

/**
 * An operation that has been read, with the Org as it was then.
 *
 * @param size the bytes that it writes or sends
 */
record Call(Run run, Envelope envelope, Operation operation, long size, OrgView org, Redactor redactor) {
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
        return new Call(run, envelope, operation, bytes, org, redactor);
    }

    ObjectNode context() {
        return Entries.context(run, envelope);
    }
}
