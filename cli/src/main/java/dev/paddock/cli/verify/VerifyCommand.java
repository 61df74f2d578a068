package dev.paddock.cli.verify;

import dev.paddock.cli.audit.VerifyReceiptCommand;
import picocli.CommandLine.Command;

@Command(
        name = "verify",
        description = "Verify signed things, offline.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {BundleCommand.class, VerifyReceiptCommand.class})
public final class VerifyCommand {}
