package dev.paddock.cli.audit;

import picocli.CommandLine.Option;

/** Lets a script pass {@code -o json} to a command that prints nothing else. */
final class JsonOnly {
    enum Format {
        json
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "json, the only one.")
    Format format = Format.json;
}
