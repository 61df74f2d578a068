package dev.paddock.cli;

import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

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
