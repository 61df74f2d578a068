package dev.paddock.cli.custody;

import picocli.CommandLine.Command;

@Command(
        name = "org",
        description = "Act on all of an Org's records.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = EraseCommand.class)
public final class OrgCommand {}
