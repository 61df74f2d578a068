package dev.paddock.cli.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.cli.file.ResourceFile;
import dev.paddock.core.RefusedException;
import dev.paddock.image.Cache;
import dev.paddock.image.Platform;
import dev.paddock.image.Profile;
import dev.paddock.image.RunnerImage;
import dev.paddock.image.RunnerImage.From;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "build", description = "Build a runner image from a profile, and print its digest. Needs no Docker.")
final class BuildCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "PROFILE", description = "A YAML file, or a stock profile such as toolbox.")
    String profile;

    @Option(names = "--push", paramLabel = "REF", description = "The repository, or tag, to push to.")
    @Nullable
    String push;

    @Option(names = "--output", paramLabel = "FILE", description = "Write the image as an OCI archive.")
    @Nullable
    Path output;

    @Option(names = "--sbom", paramLabel = "FILE", description = "Write the image's CycloneDX SBOM.")
    @Nullable
    Path sbom;

    @Option(
            names = "--shell",
            paramLabel = "FILE",
            description = "The program paddock-shell. Default: $PADDOCK_SHELL, else the one on PATH.")
    @Nullable
    Path shell;

    @Option(
            names = "--from",
            paramLabel = "PREFIX",
            description = "Look for executables in PREFIX/bin before PATH. Default: $PADDOCK_RUNNER_FROM.")
    @Nullable
    Path from;

    @Option(names = "--base", paramLabel = "IMAGE", description = "Build on this image, and take executables from it.")
    @Nullable
    String base;

    @Option(names = "--platform", paramLabel = "PLATFORM", description = "amd64 or arm64. Default: this machine's.")
    String platform = Platform.ofThisMachine().toString();

    @Mixin
    RegistryOptions registry;

    @Override
    public Integer call() throws IOException {
        if (push == null && output == null) {
            throw usage("say where the image goes: --push REF, --output FILE, or both");
        }
        Platform target = target();
        From origin = origin(target);
        try (var image = RunnerImage.build(readProfile(profile), shell(), origin, target, Cache.of(System.getenv()))) {
            if (output != null) {
                image.writeArchive(output);
            }
            if (sbom != null) {
                image.writeSbom(sbom);
            }
            spec.commandLine()
                    .getOut()
                    .println(push == null ? image.digest() : image.push(push, registry.registries()));
        }
        return 0;
    }

    private Platform target() {
        try {
            return Platform.parse(platform);
        } catch (IllegalArgumentException e) {
            throw usage("--platform can't be " + platform + ": " + e.getMessage());
        }
    }

    private From origin(Platform target) {
        if (base != null) {
            if (from != null) {
                throw usage("with --base the executables come from that image; leave out --from");
            }
            return new From.Base(base, registry.registries());
        }
        if (target != Platform.ofThisMachine()) {
            throw usage("this machine's programs don't run on " + target + "; name an image that has them with --base");
        }
        return new From.ThisMachine(
                Optional.ofNullable(from)
                        .or(() -> variable("PADDOCK_RUNNER_FROM").map(Path::of)),
                variable("PATH").orElse(""));
    }

    static Profile readProfile(String profile) throws IOException {
        Path path = Path.of(profile);
        Optional<byte[]> stock = Profile.stock(profile);
        if (stock.isEmpty() && !Files.exists(path)) {
            throw new IOException(profile + " is neither a file nor a stock profile, such as toolbox");
        }
        var documents = (stock.isPresent()
                        ? new ResourceFile(path, new String(stock.get(), UTF_8))
                        : ResourceFile.read(path))
                .resources();
        if (documents.size() != 1) {
            throw new IOException("%s must hold one profile, but has %d documents".formatted(path, documents.size()));
        }
        try {
            return Profile.read(
                    documents.getFirst().tree(), path.toAbsolutePath().resolveSibling("."));
        } catch (RefusedException e) {
            throw new IOException(path + ": " + e.getMessage(), e);
        }
    }

    private Path shell() {
        return Optional.ofNullable(shell)
                .or(() -> variable("PADDOCK_SHELL").map(Path::of))
                .or(() -> Arrays.stream(variable("PATH").orElse("").split(":"))
                        .map(folder -> Path.of(folder, "paddock-shell"))
                        .filter(file -> file.isAbsolute() && Files.isRegularFile(file))
                        .findFirst())
                .orElseThrow(() -> usage("paddock-shell is not on PATH; name it with --shell or $PADDOCK_SHELL"));
    }

    private static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
    }

    private ParameterException usage(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
