package dev.paddock.cli;

import dev.paddock.cli.audit.AuditCommand;
import dev.paddock.cli.audit.KeysCommand;
import dev.paddock.cli.audit.ReceiptCommand;
import dev.paddock.cli.custody.BackupCommand;
import dev.paddock.cli.custody.OrgCommand;
import dev.paddock.cli.custody.RestoreCommand;
import dev.paddock.cli.doctor.DoctorCommand;
import dev.paddock.cli.grant.DecideCommand;
import dev.paddock.cli.grant.GrantsCommand;
import dev.paddock.cli.manifest.ManifestCommand;
import dev.paddock.cli.mcp.McpCommand;
import dev.paddock.cli.policy.PolicyCommand;
import dev.paddock.cli.release.PushCommand;
import dev.paddock.cli.run.ArtifactsCommand;
import dev.paddock.cli.run.CancelCommand;
import dev.paddock.cli.run.EventsCommand;
import dev.paddock.cli.run.RunCommand;
import dev.paddock.cli.run.RunsCommand;
import dev.paddock.cli.runner.RunnerCommand;
import dev.paddock.cli.ui.UiCommand;
import dev.paddock.cli.verify.TrustedRootCommand;
import dev.paddock.cli.verify.VerifyCommand;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point. A command prints through {@code spec.commandLine().getOut()}, and fails by throwing. */
@Command(
        name = "paddock",
        description = "Sandboxed runner pods for AI agents on Kubernetes.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            DecideCommand.Approve.class,
            ArtifactsCommand.class,
            AuditCommand.class,
            BackupCommand.class,
            CancelCommand.class,
            CompletionCommand.class,
            DecideCommand.Deny.class,
            DoctorCommand.class,
            EventsCommand.class,
            GrantsCommand.class,
            KeysCommand.class,
            ManifestCommand.class,
            McpCommand.class,
            OrgCommand.class,
            PolicyCommand.class,
            PushCommand.class,
            ReceiptCommand.class,
            RestoreCommand.class,
            RunCommand.class,
            RunnerCommand.class,
            RunsCommand.class,
            TrustedRootCommand.class,
            UiCommand.class,
            VerifyCommand.class,
            VersionCommand.class
        })
public final class Paddock {
    @Mixin
    Help help;

    static final class Help {
        @Option(
                names = {"-h", "--help"},
                usageHelp = true,
                scope = ScopeType.INHERIT,
                description = "Show this help.")
        boolean wanted;
    }

    private Paddock() {}

    public static void main(String[] args) {
        var out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
        var err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
        int code = run(out, err, args);
        String classList = System.getProperty("paddock.classList");
        if (classList != null) {
            ClassArchive.make(
                    Path.of(classList), code == 0 && Collections.disjoint(List.of(args), List.of("-h", "--help")));
        }
        System.exit(code);
    }

    /** Runs one command and gives its exit code: 0, 1 for a refusal or bad input, 2 for wrong usage. */
    public static int run(PrintWriter out, PrintWriter err, String... args) {
        int code = commandLine(args)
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

    /** Reading every command's annotations takes longer than some commands do, so only the one named is read. */
    private static CommandLine commandLine(String[] args) {
        for (Class<?> command : Paddock.class.getAnnotation(Command.class).subcommands()) {
            if (args.length > 0
                    && command != CompletionCommand.class
                    && command.getAnnotation(Command.class).name().equals(args[0])) {
                return new CommandLine(CommandSpec.create()
                                .name("paddock")
                                .addMixin("help", CommandSpec.forAnnotatedObject(new Help())))
                        .addSubcommand(command);
            }
        }
        return new CommandLine(new Paddock());
    }
}
