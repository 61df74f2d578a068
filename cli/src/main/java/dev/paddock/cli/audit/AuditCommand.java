package dev.paddock.cli.audit;

import picocli.CommandLine.Command;

@Command(
        name = "audit",
        description = "Take an Org's records to an auditor.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = ExportCommand.class)
public final class AuditCommand {}
