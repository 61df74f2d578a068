package dev.paddock.cli.verify;

import dev.paddock.cli.file.TextFile;
import dev.paddock.core.signature.TrustedRoot;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "trusted-root",
        description = "Fetch a Sigstore trusted root through TUF, print it, and keep it for verify bundle.")
public final class TrustedRootCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--mirror", paramLabel = "URL|DIR", description = "The TUF repository. Default: ${DEFAULT-VALUE}")
    String mirror = "https://tuf-repo-cdn.sigstore.dev";

    @Option(
            names = "--root",
            paramLabel = "FILE",
            description = "The root.json that trust starts from. Default: the public instance's, built in.")
    @Nullable
    Path root;

    @Mixin
    Cache cache;

    @Override
    public Integer call() throws IOException {
        String location =
                mirror.contains("://") ? mirror : Path.of(mirror).toUri().toString();
        var tuf = new Tuf(
                URI.create(location.endsWith("/") ? location : location + "/"),
                root == null ? Tuf.publicRoot() : TextFile.read(root).text());
        byte[] trustedRoot = tuf.trustedRoot(cache.folder);
        String json = new String(trustedRoot, StandardCharsets.UTF_8);
        TrustedRoot.parse(json);
        TextFile.write(cache.trustedRoot(), trustedRoot);
        spec.commandLine().getOut().print(json);
        return 0;
    }
}
