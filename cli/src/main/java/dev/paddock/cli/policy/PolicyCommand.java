package dev.paddock.cli.policy;

import picocli.CommandLine.Command;

@Command(name = "policy", description = "Work on an Org's policy.", subcommands = TestCommand.class)
public final class PolicyCommand {}
