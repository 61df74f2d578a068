package dev.paddock.operator.inspector;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Values as people read them. */
final class Words {
    static final int SHORT_HASH = 12;

    private static final DateTimeFormatter UTC =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'").withZone(ZoneOffset.UTC);
    private static final DateTimeFormatter CLOCK =
            DateTimeFormatter.ofPattern("HH:mm:ss.SSS").withZone(ZoneOffset.UTC);
    private static final ObjectWriter PRETTY = Json.MAPPER.writer(new DefaultPrettyPrinter(
                    Separators.createDefaultInstance().withObjectFieldValueSpacing(Separators.Spacing.AFTER))
            .withArrayIndenter(new DefaultIndenter("  ", "\n")));
    private static final Pattern LINE_END = Pattern.compile("\r?\n");

    private Words() {}

    static String span(Duration time) {
        if (time.toSeconds() < 1) {
            return Math.max(time.toMillis(), 0) + " ms";
        } else if (time.toMinutes() < 1) {
            return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
        } else if (time.toHours() < 1) {
            return time.toMinutes() + " min " + time.toSecondsPart() + " s";
        } else if (time.toDays() < 1) {
            return time.toHours() + " h " + time.toMinutesPart() + " min";
        }
        return time.toDays() + " d " + time.toHoursPart() + " h";
    }

    static String size(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int power = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        return String.format(Locale.ROOT, "%.1f %ciB", bytes / Math.pow(1024, power), " KMGTPE".charAt(power));
    }

    static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    static String percent(double share) {
        return String.format(Locale.ROOT, "%.2f%%", 100 * share);
    }

    static String utc(Instant time) {
        return UTC.format(time);
    }

    static String clock(Instant time) {
        return CLOCK.format(time);
    }

    static String shortHash(String hash) {
        String digits = hash.substring(hash.lastIndexOf(':') + 1);
        return digits.substring(0, Math.min(digits.length(), SHORT_HASH));
    }

    /** A phase or a status: {@code AwaitingApproval} is "Awaiting approval". */
    static String label(String state) {
        return switch (state) {
            case "AwaitingApproval", "waiting" -> "Awaiting approval";
            case "ok" -> "OK";
            case "NotReady" -> "Not ready";
            case "" -> "";
            default -> state.substring(0, 1).toUpperCase(Locale.ROOT) + state.substring(1);
        };
    }

    static String pretty(JsonNode tree) {
        try {
            return PRETTY.writeValueAsString(tree);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Keeps lines and tabs, and spells out whatever else could hide or reorder text. */
    static String visible(String text) {
        if (text.chars().allMatch(c -> c == '\n' || (c >= ' ' && c <= '~'))) {
            return text;
        }
        return Stream.of(LINE_END.split(text, -1))
                .map(line ->
                        Stream.of(line.split("\t", -1)).map(Text::printable).collect(Collectors.joining("\t")))
                .collect(Collectors.joining("\n"));
    }
}
