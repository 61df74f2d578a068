package dev.paddock.cli.release;

import dev.paddock.cli.runner.RegistryOptions;
import dev.paddock.image.Cache;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "push",
        description = "Push a release's images to a registry, and print the command that installs it. Needs no Docker.")
public final class PushCommand implements Callable<Integer> {
    private static final String OPERATOR = "operator";

    @Spec
    CommandSpec spec;

    @Parameters(index = "0", paramLabel = "FOLDER", description = "The release's files, with their SHA256SUMS.")
    Path folder;

    @Parameters(index = "1", paramLabel = "PREFIX", description = "Such as registry.example.com/paddock.")
    String prefix;

    @Mixin
    RegistryOptions registry;

    @Override
    public Integer call() throws IOException {
        var release = new ReleaseFiles(folder);
        // Every file is checked before any is pushed.
        Path chart = release.chart();
        var archives = new LinkedHashMap<String, Path>();
        for (String name : List.of(OPERATOR, "cli", "toolbox")) {
            archives.put(name, release.image(name));
        }
        String image = "";
        for (var archive : archives.entrySet()) {
            String tag = "%s/%s:%s".formatted(prefix.replaceFirst("/$", ""), archive.getKey(), release.version());
            String pushed = registry.registries().push(archive.getValue(), tag, Cache.of(System.getenv()));
            spec.commandLine().getErr().println("pushed " + tag + pushed.substring(pushed.indexOf('@')));
            if (archive.getKey().equals(OPERATOR)) {
                image = pushed;
            }
        }
        spec.commandLine()
                .getOut()
                .println("helm install paddock %s --namespace paddock-system --create-namespace --wait --set %s"
                        .formatted(
                                shellWord(chart.toAbsolutePath().normalize().toString()),
                                "image.repository=" + image.replace("@", ",image.digest=")));
        return 0;
    }

    private static String shellWord(String text) {
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
