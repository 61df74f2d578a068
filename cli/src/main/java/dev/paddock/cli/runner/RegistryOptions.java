package dev.paddock.cli.runner;

import dev.paddock.image.Registries;
import picocli.CommandLine.Option;

/** The options of every command that talks to a registry. */
public final class RegistryOptions {
    @Option(
            names = "--insecure-registry",
            description = "Allow plain HTTP and unverified HTTPS. A registry on localhost doesn't need this.")
    boolean insecure;

    public Registries registries() {
        return Registries.of(System.getenv(), insecure);
    }
}
