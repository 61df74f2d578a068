package dev.paddock.cli.manifest;

import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a length of time such as {@code 30d} or {@code 1h30m}. */
final class Lifetime implements ITypeConverter<Duration> {
    private static final Pattern PART = Pattern.compile("([0-9]{1,5})([wdhms])");
    private static final Pattern WHOLE = Pattern.compile("(?:" + PART + "){1,5}");
    private static final Map<String, Long> SECONDS = Map.of("w", 604_800L, "d", 86_400L, "h", 3600L, "m", 60L, "s", 1L);

    @Override
    public Duration convert(String text) {
        long seconds = PART.matcher(text)
                .results()
                .mapToLong(part -> Long.parseLong(part.group(1)) * SECONDS.getOrDefault(part.group(2), 0L))
                .sum();
        if (!WHOLE.matcher(text).matches() || seconds == 0) {
            throw new TypeConversionException("write a time longer than zero, like 30d, 12h, 1h30m or 90s");
        }
        return Duration.ofSeconds(seconds);
    }
}
