package dev.paddock.cli.manifest;

import static dev.paddock.cli.kube.Org.API;

import dev.paddock.cli.file.Resource;
import dev.paddock.cli.file.ResourceFile;
import dev.paddock.cli.file.TextFile;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.manifest.Gate;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.signature.Signer;
import dev.paddock.core.signature.Signers;
import dev.paddock.core.signature.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "verify", description = "Check that the operator would start runs on these RunnerManifests.")
final class VerifyCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE|DIR", arity = "1..*", description = "YAML or JSON files, or folders of them.")
    List<Path> paths;

    @Option(names = "--key", paramLabel = "FILE", description = "Trust this public key, in place of an Org's signers.")
    @Nullable
    Path key;

    @Option(
            names = "--org-file",
            paramLabel = "FILE",
            description =
                    "Judge by the Org in this file. Without it or --key: one in the manifests' files, or the cluster's.")
    @Nullable
    Path orgFile;

    @Option(
            names = "--valid-for",
            paramLabel = "TIME",
            converter = Lifetime.class,
            description = "Also fail if a manifest stops being usable within this time, like 10d.")
    Duration margin = Duration.ZERO;

    @Mixin
    KubeOptions kube;

    @Mixin
    Report report;

    @Override
    public Integer call() throws IOException {
        List<ManifestFile> files = ManifestFile.find(paths);
        Optional<Signers> byKey = byKey();
        List<Org> orgs = Org.readAll(orgs(files));
        int code = 0;
        for (ManifestFile file : files) {
            for (Resource resource : file.manifests()) {
                try {
                    verify(resource, orgs, byKey);
                } catch (RefusedException e) {
                    report.refused(resource, e.refusal());
                    code = 1;
                }
            }
        }
        return code;
    }

    private Optional<Signers> byKey() throws IOException {
        if (key == null) {
            return Optional.empty();
        }
        var signer = new Signer.Key(key.toString(), TextFile.read(key).text());
        return Optional.of(Signers.of(List.of(signer)));
    }

    private List<Resource> orgs(List<ManifestFile> files) throws IOException {
        if (orgFile != null) {
            List<Resource> orgs = ResourceFile.read(orgFile).resources("Org");
            if (orgs.isEmpty()) {
                throw ManifestFile.invalid(orgFile + " holds no Org");
            }
            return orgs;
        }
        if (key != null) {
            return List.of();
        }
        List<Resource> beside = files.stream()
                .flatMap(file -> file.content().resources("Org").stream())
                .toList();
        return beside.isEmpty() || kube.namesOrg() ? fromCluster(files) : beside;
    }

    private List<Resource> fromCluster(List<ManifestFile> files) throws IOException {
        try (Kubernetes kubernetes = kube.connect()) {
            List<String> names = kube.namesOrg()
                    ? List.of(kube.org(kubernetes).name())
                    : files.stream()
                            .flatMap(file -> file.manifests().stream())
                            .map(resource -> ManifestFile.manifest(resource).org())
                            .distinct()
                            .toList();
            var orgs = new ArrayList<Resource>();
            for (String name : names) {
                String json = kubernetes.get(API + "/orgs/" + name).toString();
                orgs.addAll(new ResourceFile(Path.of("org", name), json).resources());
            }
            return orgs;
        } catch (IOException e) {
            throw new IOException(
                    "say whom to trust with --key or --org-file, as the cluster's Org can't be read: " + e.getMessage(),
                    e);
        }
    }

    private void verify(Resource resource, List<Org> orgs, Optional<Signers> byKey) {
        Manifest manifest = ManifestFile.read(resource);
        Org org = orgs.isEmpty() ? Org.asClaimedBy(manifest) : Org.among(orgs, manifest.org());
        Verdict verdict = ManifestFile.verify(resource, manifest, byKey.orElse(org.signers()));
        Gate gate = org.gate(resource, manifest, verdict);
        Instant now = Instant.now();
        Optional<Refusal> refusal = gate.forNewRuns(Instant.MIN, now)
                .or(() -> gate.forNewRuns(Instant.MIN, now.plus(margin))
                        .map(later -> later.reason().because("by the end of --valid-for, " + later.message())));
        if (refusal.isPresent()) {
            throw refusal.get().exception();
        }
        report.accepted(resource, manifest, Optional.of(((Verdict.Verified) verdict).signer()));
    }
}
