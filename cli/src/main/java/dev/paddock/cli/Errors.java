package dev.paddock.cli;

import dev.paddock.core.Text;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever a command throws into one line that is safe for a terminal. */
final class Errors {
    private Errors() {}

    static int failure(Exception e, CommandLine command, ParseResult parsed) {
        print(command.getErr(), describe(e));
        if (System.getenv("PADDOCK_DEBUG") != null) {
            e.printStackTrace(command.getErr());
        }
        return command.getCommandSpec().exitCodeOnExecutionException();
    }

    static int usage(ParameterException e, String[] args) {
        CommandLine command = e.getCommandLine();
        print(command.getErr(), describe(e).replaceFirst("^Error: ", ""));
        if (!UnmatchedArgumentException.printSuggestions(e, command.getErr())) {
            command.usage(command.getErr());
        }
        return ExitCode.USAGE;
    }

    private static String describe(Throwable e) {
        return switch (e) {
            case UncheckedIOException wrapper -> describe(Objects.requireNonNull(wrapper.getCause()));
            case NoSuchFileException missing -> missing.getFile() + ": no such file or folder";
            case AccessDeniedException denied -> denied.getFile() + ": permission denied";
            default -> Objects.requireNonNullElse(e.getMessage(), e.toString());
        };
    }

    private static void print(PrintWriter err, String message) {
        String line = String.join(" ", message.lines().map(String::strip).toList());
        err.println("paddock: " + Text.printable(Text.shortened(line, 2000)));
    }
}
