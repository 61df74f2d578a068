package dev.paddock.operator.operation;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import dev.paddock.core.operation.Operation;
import dev.paddock.core.policy.Decision;
import dev.paddock.crds.Api;
import dev.paddock.crds.CapabilityGrant;
import dev.paddock.operator.artifact.Batch;
import dev.paddock.operator.artifact.Blob;
import dev.paddock.operator.browser.Aim;
import dev.paddock.operator.kube.Owners;
import dev.paddock.operator.ledger.Artifact;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Words the grant that an approver sees: exactly what will run, with nothing that could hide or disguise a part. */
final class GrantRequests {
    private static final int MAX_SHOWN_BYTES = 64 << 10;

    private GrantRequests() {}

    static String name(Call call) {
        return call.run().grantName(call.envelope().id());
    }

    /** Values that are too large to show, and a picture of a browser's page, are added to the batch, and to {@code spilled}. */
    static CapabilityGrant of(Call call, Decision decision, Instant expiresAt, Batch batch, List<Artifact> spilled) {
        Run run = call.run();
        Optional<Aim> aim = Optional.ofNullable(call.aim());
        ObjectNode args =
                aim.<Operation>map(Aim::shown).orElse(call.operation()).args();
        CapabilityGrant.Page page = aim.flatMap(Aim::view)
                .map(view -> {
                    Blob picture = batch.add(view.screenshot());
                    spilled.add(Artifacts.screenshot(run, call.envelope().id(), "approval", picture));
                    return new CapabilityGrant.Page(
                            view.url(),
                            view.title(),
                            view.element().isEmpty() ? null : view.element(),
                            picture.hash().toString());
                })
                .orElse(null);
        for (var argument : args.properties()) {
            if (Json.bytes(argument.getValue()).length > MAX_SHOWN_BYTES) {
                Blob blob = batch.add(Entries.bytes(argument.getKey(), argument.getValue()));
                spilled.add(Artifacts.file(
                        run,
                        call.envelope().id(),
                        "argument",
                        "operations/%s/args/%s".formatted(call.envelope().id(), argument.getKey()),
                        blob));
                argument.setValue(
                        Json.object().put("artifact", blob.hash().toString()).put("size", blob.size()));
            }
        }
        var grant = new CapabilityGrant();
        grant.setMetadata(new ObjectMetaBuilder()
                .withNamespace(run.request.namespace())
                .withName(name(call))
                .addToLabels(Api.RUN_LABEL, run.request.name())
                .addToOwnerReferences(Owners.reference(run.resource()))
                .build());
        String why = decision instanceof Decision.RequireApproval asked ? asked.why() : "it was asked for";
        var request = new CapabilityGrant.Request(
                run.request.name(),
                run.id(),
                run.request.requestedBy(),
                call.envelope().id(),
                call.operation().name(),
                visible(args),
                digest(call),
                decision.rule(),
                why,
                page);
        grant.setSpec(new CapabilityGrant.Spec(request, null, expiresAt.toString(), null, null, null));
        return grant;
    }

    /** Whether a grant is the one that was made for this operation. */
    static boolean isFor(Call call, CapabilityGrant grant) {
        CapabilityGrant.Request request =
                grant.unreadable().isPresent() ? null : grant.getSpec().request();
        return request != null
                && request.runUid().equals(call.run().id())
                && request.operationId().equals(call.envelope().id())
                && request.digest().equals(digest(call));
    }

    private static String digest(Call call) {
        return Entries.withoutTyped(call.envelope()).digest().toString();
    }

    /** JSON that is all ASCII, so that no character passes for another or for none. */
    private static String visible(ObjectNode args) {
        try {
            return Text.printable(
                    Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(args));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
