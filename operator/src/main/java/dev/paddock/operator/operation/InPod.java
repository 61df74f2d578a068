package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.NOT_FOUND;
import static dev.paddock.core.Reason.TOO_LARGE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.operation.Operation;
import dev.paddock.core.operation.Operation.ArtifactList;
import dev.paddock.core.operation.Operation.ArtifactRead;
import dev.paddock.core.operation.Operation.ArtifactWrite;
import dev.paddock.core.operation.Operation.ExecArgv;
import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Blob;
import dev.paddock.operator.gateway.Content;
import dev.paddock.operator.gateway.Dispatch;
import dev.paddock.operator.trust.OrgView;
import jakarta.inject.Singleton;
import java.util.Base64;

/** Has the shell perform an operation. */
@Singleton
final class InPod {
    private final ArtifactStore store;

    InPod(ArtifactStore store) {
        this.store = store;
    }

    /** The bytes that an operation writes or sends. */
    long size(OrgView org, Operation operation) {
        return switch (operation) {
            case ArtifactRead _, ArtifactList _ -> 0;
            case ExecArgv exec -> exec.stdin().getBytes(UTF_8).length;
            case ArtifactWrite write -> {
                long size = write.contentRef() != null
                        ? blob(org, write.contentRef()).size()
                        : write.content() != null
                                ? write.content().getBytes(UTF_8).length
                                : Base64.getDecoder().decode(requireNonNull(write.contentBase64())).length;
                if (size > write.maxBytes()) {
                    throw TOO_LARGE
                            .because("the content has %d bytes, more than maxBytes (%d)"
                                    .formatted(size, write.maxBytes()))
                            .exception();
                }
                yield size;
            }
        };
    }

    Delivery delivery(Call call) {
        return new Delivery(call, store.batch(call.org().name(), call.org().storageBytes()));
    }

    /** Fills the delivery, and returns whether the runner asks for a renewed manifest. */
    boolean perform(Call call, int number, Delivery delivery) {
        ObjectNode envelope = Json.object()
                .put("id", call.envelope().id())
                .put("op", call.operation().name())
                .set("args", call.operation().args());
        Content content = null;
        if (call.operation() instanceof ArtifactWrite write && write.contentRef() != null) {
            Blob blob = blob(call.org(), write.contentRef());
            envelope.put("size", blob.size());
            content = new Content(blob.size(), out -> store.copy(call.org().name(), blob, out));
        }
        ObjectNode message = call.run()
                .seat()
                .runner()
                .perform(new Dispatch(call.run().id(), number, envelope, content, _ -> {}), delivery);
        delivery.complete(message);
        return message.path("refresh").asBoolean();
    }

    private Blob blob(OrgView org, Digest hash) {
        return store.find(org.name(), hash)
                .orElseThrow(() -> NOT_FOUND
                        .because("Org %s has no artifact %s; upload it first".formatted(org.name(), hash))
                        .exception());
    }
}
