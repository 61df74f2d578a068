package dev.paddock.cli.runner;

import picocli.CommandLine.Command;

@Command(name = "runner", description = "Build runner images.", subcommands = BuildCommand.class)
public final class RunnerCommand {}
