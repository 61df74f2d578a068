package dev.paddock.cli.custody;

import dev.paddock.cli.file.TextFile;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The secret that protects a backup. It is never an argument, which other users could see. */
final class Passphrase {
    private static final String VARIABLE = "PADDOCK_BACKUP_PASSPHRASE";
    private static final int MIN_LENGTH = 12;

    @Option(
            names = "--passphrase-file",
            paramLabel = "FILE",
            description = "Its first line is the passphrase. Default: $" + VARIABLE + ", else a prompt.")
    @Nullable
    Path file;

    char[] existing() throws IOException {
        return given().or(() -> ask("Passphrase: "))
                .orElseThrow(Passphrase::missing)
                .toCharArray();
    }

    char[] fresh() throws IOException {
        char[] chosen = existing();
        if (chosen.length < MIN_LENGTH) {
            throw new IOException(
                    "the passphrase protects the signing key, and needs at least %d characters".formatted(MIN_LENGTH));
        }
        if (file == null && variable().isEmpty() && !ask("Again: ").equals(Optional.of(new String(chosen)))) {
            throw new IOException("the passphrases differ");
        }
        return chosen;
    }

    private Optional<String> given() throws IOException {
        return file == null
                ? variable()
                : Optional.of(TextFile.read(file).text().lines().findFirst().orElse(""));
    }

    /** A Secret that was made from a file ends in a newline, here as there. */
    private static Optional<String> variable() {
        return Optional.ofNullable(System.getenv(VARIABLE))
                .flatMap(text -> text.lines().findFirst());
    }

    private static Optional<String> ask(String prompt) {
        return Optional.ofNullable(System.console())
                .filter(Console::isTerminal)
                .map(console -> console.readPassword("%s", prompt))
                .map(String::new);
    }

    private static IOException missing() {
        return new IOException("a backup is encrypted; give its passphrase with --passphrase-file or $" + VARIABLE);
    }
}
