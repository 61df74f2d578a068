package dev.paddock.cli;

import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "version", description = "Print the version of this CLI.")
final class VersionCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Override
    public void run() {
        String version = Paddock.class.getPackage().getImplementationVersion();
        spec.commandLine().getOut().println("paddock " + Objects.requireNonNullElse(version, "(not packaged)"));
    }
}
