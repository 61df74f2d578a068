package dev.paddock.cli.manifest;

import static dev.paddock.cli.manifest.ManifestFile.MANIFEST;
import static dev.paddock.cli.manifest.ManifestFile.invalid;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.file.Resource;
import dev.paddock.cli.file.ResourceEditor;
import dev.paddock.cli.file.ResourceFile;
import dev.paddock.cli.runner.RegistryOptions;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.signature.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Checks every manifest before it signs any, and signs all before it writes any. */
@Command(name = "sign", description = "Sign the RunnerManifests in files or folders, in place, by running cosign.")
final class SignCommand implements Callable<Integer> {
    private static final Set<String> NUMBERS = Set.of("maxRuntimeMs", "maxOutputBytes", "graceMs");

    static final class Identity {
        @Option(
                names = "--key",
                paramLabel = "KEY",
                description = "A cosign key file, or a reference such as awskms://… or env://NAME.")
        @Nullable
        String key;

        @Option(names = "--keyless", description = "Sign as an OpenID Connect identity, such as a CI job's.")
        boolean keyless;
    }

    @Parameters(paramLabel = "FILE|DIR", arity = "1..*", description = "YAML or JSON files, or folders of them.")
    List<Path> paths;

    @ArgGroup(multiplicity = "1")
    Identity identity;

    @Option(
            names = "--valid-for",
            paramLabel = "TIME",
            converter = Lifetime.class,
            description = "Renew: valid from now for this long, like 30d. Without it, times that are given are kept.")
    @Nullable
    Duration life;

    @Option(names = "--org-file", paramLabel = "FILE", description = "Take policyHash from the Org in this file.")
    @Nullable
    Path orgFile;

    @Option(names = "--image", paramLabel = "REF", description = "Set the image. A tag is resolved to its digest.")
    @Nullable
    String image;

    @Option(
            names = "--cosign-option",
            paramLabel = "OPTION",
            description = "Pass this on to cosign sign-blob, as for a private Sigstore. Repeatable.")
    List<String> cosignOptions = new ArrayList<>();

    @Mixin
    RegistryOptions registry;

    @Mixin
    Report report;

    private final Clock clock = Clock.systemUTC();
    private final Set<String> keptTimes = new HashSet<>();
    private List<Org> orgs = List.of();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (orgFile != null) {
            orgs = Org.readAll(ResourceFile.read(orgFile).resources("Org"));
        }
        List<ManifestFile> found = ManifestFile.find(paths);
        for (ManifestFile file : found) {
            if (!Files.isRegularFile(file.source().path())) {
                throw invalid(file.source().path() + " is not a regular file, so it can't be signed in place");
            }
        }
        var images = new Images(image == null ? null : registry.registries().resolve(image), found);
        List<ManifestFile> filled = found.stream()
                .map(file -> supersede(fill(disambiguate(file), images)))
                .toList();
        var signed = new ArrayList<ManifestFile>();
        try (var cosign = new Cosign(Optional.ofNullable(identity.key), cosignOptions)) {
            for (ManifestFile file : filled) {
                signed.add(sign(file, cosign));
            }
        }
        for (ManifestFile file : signed) {
            file.source().replace(file.content().text());
            file.manifests().forEach(this::report);
        }
        return 0;
    }

    private static ManifestFile disambiguate(ManifestFile file) {
        var editor = new ResourceEditor(file.content());
        for (Resource resource : file.manifests()) {
            editor.disambiguate(resource, MANIFEST, NUMBERS);
            Times.respelled(resource.tree().at(MANIFEST))
                    .forEach((field, time) -> editor.set(resource, MANIFEST, field, time));
        }
        return file.with(editor.edited());
    }

    private ManifestFile fill(ManifestFile file, Images images) {
        var editor = new ResourceEditor(file.content());
        for (Resource resource : file.manifests()) {
            JsonNode manifest = resource.tree().at(MANIFEST);
            images.replacing(manifest).ifPresent(pinned -> editor.set(resource, MANIFEST, "image", pinned));
            policyHash(resource, manifest).ifPresent(hash -> editor.set(resource, MANIFEST, "policyHash", hash));
            Map<String, String> times = Times.toSet(manifest, Optional.ofNullable(life), clock.instant());
            if (times.isEmpty()) {
                keptTimes.add(manifest.path("org").asText() + "/"
                        + manifest.path("name").asText());
            }
            times.forEach((field, time) -> editor.set(resource, MANIFEST, field, time));
        }
        return file.with(editor.edited());
    }

    /** Also refuses any manifest that isn't complete and well formed by now. */
    private ManifestFile supersede(ManifestFile file) {
        var editor = new ResourceEditor(file.content());
        for (Resource resource : file.manifests()) {
            Manifest manifest = ManifestFile.manifest(resource);
            if (keptTimes(manifest)) {
                Times.superseding(
                                manifest, resource.tree().at("/spec/signature").asText())
                        .ifPresent(time -> editor.set(resource, MANIFEST, "createdAt", time.toString()));
            }
        }
        return file.with(editor.edited());
    }

    private boolean keptTimes(Manifest manifest) {
        return keptTimes.contains(manifest.org() + "/" + manifest.name());
    }

    private Optional<String> policyHash(Resource resource, JsonNode manifest) {
        if (orgFile == null) {
            if (!manifest.has("policyHash")) {
                throw invalid(resource.place() + ": spec.manifest.policyHash is missing; --org-file fills it in");
            }
            return Optional.empty();
        }
        Org org = ManifestFile.at(
                resource, () -> Org.among(orgs, manifest.path("org").asText()));
        return Optional.of(org.trust().policyHash().toString());
    }

    private static ManifestFile sign(ManifestFile file, Cosign cosign) throws IOException, InterruptedException {
        var editor = new ResourceEditor(file.content());
        for (Resource resource : file.manifests()) {
            byte[] payload = ManifestFile.manifest(resource).signedBytes();
            editor.set(resource, "/spec", "signature", cosign.sign(payload));
        }
        return file.with(editor.edited());
    }

    /** A manifest that won't run is signed all the same, with a warning: the Org may be about to change. */
    private void report(Resource resource) {
        Manifest manifest = ManifestFile.manifest(resource);
        report.accepted(resource, manifest, Optional.empty());
        if (keptTimes(manifest)) {
            report.remark(resource, "kept the expiry that was given; --valid-for 30d renews it");
        }
        Org org = orgFile == null ? Org.asClaimedBy(manifest) : Org.among(orgs, manifest.org());
        Verdict verdict =
                orgFile == null ? new Verdict.Verified("") : ManifestFile.verify(resource, manifest, org.signers());
        org.gate(resource, manifest, verdict)
                .forNewRuns(Instant.MIN, clock.instant())
                .ifPresent(refusal -> report.remark(resource, "warning: " + refusal.message()));
    }
}
