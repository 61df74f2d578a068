package dev.paddock.cli;

import dev.paddock.cli.print.Output;
import dev.paddock.core.Json;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "version", description = "Print the version of this CLI.")
final class VersionCommand implements Runnable {
    @Mixin
    Output output;

    @Override
    public void run() {
        String version = Paddock.class.getPackage().getImplementationVersion();
        String shown = Objects.requireNonNullElse(version, "(not packaged)");
        output.print(Json.object().put("version", shown), "paddock " + shown);
    }
}
