package dev.paddock.cli.manifest;

import dev.paddock.cli.file.Resource;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.Text;
import dev.paddock.core.manifest.Manifest;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Prints one line for each manifest, for people or as JSON. */
final class Report {
    enum Format {
        TEXT,
        JSON
    }

    @Spec(Spec.Target.MIXEE)
    CommandSpec spec;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text, or json for one object a line.")
    Format format = Format.TEXT;

    void accepted(Resource resource, Manifest manifest, Optional<String> signedBy) {
        String line = switch (format) {
            case TEXT ->
                "%s: %s signed%s, %s, expires %s"
                        .formatted(
                                resource.place(),
                                resource.name(),
                                signedBy.map(" by "::concat).orElse(""),
                                manifest.hash(),
                                manifest.expiresAt());
            case JSON -> {
                var json = Json.object()
                        .put("place", resource.place())
                        .put("name", resource.name())
                        .put("manifestHash", manifest.hash().toString())
                        .put("runnerHash", manifest.runnerHash().toString())
                        .put("policyHash", manifest.policyHash().toString())
                        .put("createdAt", manifest.createdAt().toString())
                        .put("expiresAt", manifest.expiresAt().toString());
                signedBy.ifPresent(signer -> json.put("signedBy", signer));
                yield json.toString();
            }
        };
        spec.commandLine().getOut().println(Text.printable(line));
    }

    void refused(Resource resource, Refusal refusal) {
        if (format == Format.JSON) {
            var json = Json.object()
                    .put("place", resource.place())
                    .put("name", resource.name())
                    .put("reason", refusal.reason().toString())
                    .put("message", refusal.message());
            spec.commandLine().getOut().println(Text.printable(json.toString()));
        }
        remark(resource, refusal.reason() + ": " + refusal.message());
    }

    void remark(Resource resource, String remark) {
        spec.commandLine().getErr().println(Text.printable("paddock: " + resource.place() + ": " + remark));
    }
}
