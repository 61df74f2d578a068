package dev.paddock.cli;

import dev.paddock.cli.doctor.DoctorCommand;
import dev.paddock.cli.grant.DecideCommand;
import dev.paddock.cli.grant.GrantsCommand;
import dev.paddock.cli.manifest.ManifestCommand;
import dev.paddock.cli.policy.PolicyCommand;
import dev.paddock.cli.runner.RunnerCommand;
import dev.paddock.cli.verify.TrustedRootCommand;
import dev.paddock.cli.verify.VerifyCommand;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point. A command prints through {@code spec.commandLine().getOut()}, and fails by throwing. */
@Command(
        name = "paddock",
        description = "Sandboxed runner pods for AI agents on Kubernetes.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            DecideCommand.Approve.class,
            CompletionCommand.class,
            DecideCommand.Deny.class,
            DoctorCommand.class,
            GrantsCommand.class,
            ManifestCommand.class,
            PolicyCommand.class,
            RunnerCommand.class,
            TrustedRootCommand.class,
            VerifyCommand.class,
            VersionCommand.class,
        })
public final class Paddock {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Paddock() {}

    public static void main(String[] args) {
        var out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
        var err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
        System.exit(run(out, err, args));
    }

    /** Runs one command and gives its exit code: 0, 1 for a refusal or bad input, 2 for wrong usage. */
    public static int run(PrintWriter out, PrintWriter err, String... args) {
        int code = new CommandLine(new Paddock())
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setUsageHelpWidth(100)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler(Errors::usage)
                .setExecutionExceptionHandler(Errors::failure)
                .execute(args);
        out.flush();
        err.flush();
        return code;
    }
}
