package dev.paddock.cli.verify;

import picocli.CommandLine.Command;

@Command(
        name = "verify",
        description = "Verify signed things, offline.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {BundleCommand.class})
public final class VerifyCommand {}
