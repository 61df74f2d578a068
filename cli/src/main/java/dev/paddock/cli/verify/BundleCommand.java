package dev.paddock.cli.verify;

import dev.paddock.cli.file.TextFile;
import dev.paddock.core.Digest;
import dev.paddock.core.Text;
import dev.paddock.core.signature.Artifact;
import dev.paddock.core.signature.Signer;
import dev.paddock.core.signature.TrustedRoot;
import dev.paddock.core.signature.Verifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "bundle", description = "Verify any file against what cosign or another Sigstore client signed.")
final class BundleCommand implements Callable<Integer> {
    static final class Trust {
        @Option(names = "--key", paramLabel = "FILE", description = "The signer's public key, as PEM.")
        @Nullable
        Path key;

        @ArgGroup(exclusive = false)
        Identity identity;
    }

    static final class Identity {
        @Option(
                names = "--certificate-identity",
                paramLabel = "SUBJECT",
                required = true,
                description = "The keyless signer's e-mail address or URI.")
        String subject;

        @Option(
                names = "--certificate-oidc-issuer",
                paramLabel = "URL",
                required = true,
                description = "Who vouched for that identity.")
        String issuer;
    }

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "What was signed, or its digest as sha256:HEX.")
    String file;

    @Option(
            names = "--bundle",
            paramLabel = "FILE",
            required = true,
            description = "A Sigstore bundle, a cosign 2 bundle or a base64 signature.")
    Path bundle;

    @ArgGroup(multiplicity = "1")
    Trust trust;

    @Option(
            names = "--trusted-root",
            paramLabel = "FILE",
            description = "Default: the one that paddock trusted-root last fetched.")
    @Nullable
    Path trustedRoot;

    @Mixin
    Cache cache;

    @Override
    public Integer call() throws IOException {
        Optional<String> root = trustedRoot();
        verifier(root).verify(artifact(), TextFile.read(bundle).text());
        String how = root.isPresent() ? "" : " by its key alone, as there is no trusted root to check log entries with";
        spec.commandLine().getOut().println("verified " + Text.printable(file) + how);
        return 0;
    }

    private Optional<String> trustedRoot() throws IOException {
        if (trustedRoot == null && !Files.exists(cache.trustedRoot())) {
            return Optional.empty();
        }
        return Optional.of(TextFile.read(trustedRoot == null ? cache.trustedRoot() : trustedRoot)
                .text());
    }

    private Verifier verifier(Optional<String> root) throws IOException {
        if (trust.key != null) {
            String key = TextFile.read(trust.key).text();
            return root.isPresent() ? Verifier.ofKey(key, TrustedRoot.parse(root.get())) : Verifier.ofKey(key);
        }
        if (root.isEmpty()) {
            throw new IOException("a keyless signature needs a trusted root; run \"paddock trusted-root\" once to fetch"
                    + " the public one, or name one with --trusted-root");
        }
        return Verifier.of(new Signer.Keyless("", trust.identity.issuer, trust.identity.subject, null, root.get()));
    }

    private Artifact artifact() throws IOException {
        Path path = Path.of(file);
        if (Files.isDirectory(path)) {
            throw new IOException(file + " is a folder; name a file");
        }
        return file.startsWith("sha256:") && !Files.exists(path) ? Artifact.of(Digest.parse(file)) : Artifact.of(path);
    }
}
