package dev.paddock.cli.manifest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.file.Resource;
import dev.paddock.cli.print.Output;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.manifest.Manifest;
import java.util.Optional;
import picocli.CommandLine.Mixin;

/** Prints one line for each manifest, for people or as JSON. */
final class Report {
    @Mixin
    Output output;

    void accepted(Resource resource, Manifest manifest, Optional<String> signedBy) {
        ObjectNode json = named(resource)
                .put("manifestHash", manifest.hash().toString())
                .put("runnerHash", manifest.runnerHash().toString())
                .put("policyHash", manifest.policyHash().toString())
                .put("createdAt", manifest.createdAt().toString())
                .put("expiresAt", manifest.expiresAt().toString());
        signedBy.ifPresent(signer -> json.put("signedBy", signer));
        output.print(
                json,
                "%s: %s signed%s, %s, expires %s"
                        .formatted(
                                resource.place(),
                                resource.name(),
                                signedBy.map(" by "::concat).orElse(""),
                                manifest.hash(),
                                manifest.expiresAt()));
    }

    void refused(Resource resource, Refusal refusal) {
        if (output.isJson()) {
            output.print(
                    named(resource).put("reason", refusal.reason().toString()).put("message", refusal.message()), "");
        }
        remark(resource, refusal.reason() + ": " + refusal.message());
    }

    void remark(Resource resource, String remark) {
        output.remark(resource.place() + ": " + remark);
    }

    private static ObjectNode named(Resource resource) {
        return Json.object().put("place", resource.place()).put("name", resource.name());
    }
}
