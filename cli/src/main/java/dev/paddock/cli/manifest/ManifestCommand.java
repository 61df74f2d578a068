package dev.paddock.cli.manifest;

import picocli.CommandLine.Command;

@Command(
        name = "manifest",
        description = "Sign and verify RunnerManifests.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {SignCommand.class, VerifyCommand.class})
public final class ManifestCommand {}
