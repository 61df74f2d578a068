package dev.paddock.cli.audit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.file.TextFile;
import dev.paddock.cli.print.Output;
import dev.paddock.core.Json;
import dev.paddock.core.receipt.Audit;
import dev.paddock.core.receipt.PublicKeys;
import dev.paddock.core.receipt.Statement;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "receipt", aliases = "export", description = "Verify a receipt, a tombstone or an audit export.")
public final class VerifyReceiptCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE", description = "What paddock receipt, org erase or audit export printed.")
    Path file;

    @Option(names = "--key", paramLabel = "FILE", required = true, description = "What paddock keys printed.")
    Path key;

    @Option(
            names = "--events",
            paramLabel = "FILE",
            description = "The run's events, as paddock events -o json prints them.")
    @Nullable
    Path events;

    @Mixin
    Output output;

    private record Verified(String text, JsonNode json) {}

    @Override
    public Integer call() throws IOException {
        PublicKeys keys;
        try {
            keys = PublicKeys.parse(TextFile.read(key).text());
        } catch (IllegalArgumentException e) {
            throw new IOException(key + ": " + e.getMessage(), e);
        }
        try (Reader text = open(file)) {
            Verified verified = verify(JsonLines.of(text, file.toString()), keys);
            output.printSafe(verified.json(), "verified " + verified.text());
        } catch (IllegalArgumentException e) {
            throw new IOException(file + " does not verify: " + e.getMessage(), e);
        }
        return 0;
    }

    private Verified verify(Iterator<JsonNode> lines, PublicKeys keys) throws IOException {
        if (!lines.hasNext()) {
            throw new IllegalArgumentException("it is empty");
        }
        Statement first = keys.open(lines.next());
        if (events != null && first.kind() != Statement.Kind.RECEIPT) {
            throw new IllegalArgumentException("it is not one run's receipt, so leave out --events");
        }
        if (first.kind() != Statement.Kind.EXPORT && lines.hasNext()) {
            throw new IllegalArgumentException(
                    "something follows its envelope; if it is an export, its first line is missing");
        }
        return switch (first.kind()) {
            case EXPORT -> {
                Audit.Summary summary = Audit.export(first, lines, keys);
                yield new Verified(Verdicts.export(summary), Json.MAPPER.valueToTree(summary));
            }
            case TOMBSTONE -> new Verified(Verdicts.tombstone(first), first.predicate());
            case RECEIPT -> {
                if (events != null) {
                    try (Reader text = open(events)) {
                        Audit.events(first, JsonLines.of(text, events.toString()));
                    }
                }
                yield new Verified(Verdicts.receipt(first, events != null), first.predicate());
            }
        };
    }

    private static Reader open(Path path) throws IOException {
        if (Files.isDirectory(path)) {
            throw new IOException(path + " is a folder; name a file");
        }
        return new UnicodeReader(Files.newInputStream(path));
    }
}
