package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.NOT_FOUND;
import static dev.paddock.core.Reason.TOO_LARGE;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.operation.Operation;
import dev.paddock.core.operation.Operation.ArtifactWrite;
import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Blob;
import dev.paddock.operator.gateway.Content;
import dev.paddock.operator.gateway.Dispatch;
import dev.paddock.operator.trust.OrgView;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/** Has the shell perform an operation. */
@Singleton
final class InPod {
    private final ArtifactStore store;

    InPod(ArtifactStore store) {
        this.store = store;
    }

    /** The bytes that an operation writes or sends. */
    long size(OrgView org, Operation operation) {
        if (!(operation instanceof ArtifactWrite write)) {
            return operation.inlineSize();
        }
        long size = write.contentRef() == null
                ? write.inlineSize()
                : blob(store, org, write.contentRef()).size();
        if (size > write.maxBytes()) {
            throw TOO_LARGE
                    .because("the content has %d bytes, more than maxBytes (%d)".formatted(size, write.maxBytes()))
                    .exception();
        }
        return size;
    }

    Delivery delivery(Call call) {
        return new Delivery(call, store.batch(call.org().name(), call.org().storageBytes()));
    }

    /** Fills the delivery, and returns whether the runner asks for a renewed manifest. */
    boolean perform(Call call, int number, Delivery delivery, @Nullable ChildCalls children) {
        ObjectNode envelope = Json.object()
                .put("id", call.envelope().id())
                .put("op", call.operation().name())
                .set("args", call.operation().args());
        if (children != null) {
            envelope.put("proxyToken", children.token());
        }
        Content content = null;
        if (call.operation() instanceof ArtifactWrite write && write.contentRef() != null) {
            Blob blob = blob(store, call.org(), write.contentRef());
            envelope.put("size", blob.size());
            content = new Content(blob.size(), out -> store.copy(call.org().name(), blob, out));
        }
        ObjectNode message = call.run()
                .seat()
                .runner()
                .perform(
                        new Dispatch(
                                call.run().id(),
                                number,
                                envelope,
                                content,
                                children == null ? _ -> {} : children::serve),
                        delivery);
        delivery.complete(message);
        return message.path("refresh").asBoolean();
    }

    static Blob blob(ArtifactStore store, OrgView org, Digest hash) {
        return store.find(org.name(), hash)
                .orElseThrow(() -> NOT_FOUND
                        .because("Org %s has no artifact %s; upload it first".formatted(org.name(), hash))
                        .exception());
    }
}
