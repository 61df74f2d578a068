package dev.paddock.operator.kube;

import static java.util.Objects.requireNonNull;

import dev.paddock.core.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads durations as the resources write them: {@code 90s}, {@code 1h30m}, {@code 400d}. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("([0-9]{1,6})(ms|s|m|h|d)");
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "ms", ChronoUnit.MILLIS,
            "s", ChronoUnit.SECONDS,
            "m", ChronoUnit.MINUTES,
            "h", ChronoUnit.HOURS,
            "d", ChronoUnit.DAYS);

    private Durations() {}

    public static Duration parse(String text) {
        if (text.isEmpty() || !PART.matcher(text).replaceAll("").isEmpty()) {
            throw new IllegalArgumentException(Text.quoted(text) + " is not a duration such as 90s, 1h30m or 400d");
        }
        return PART.matcher(text)
                .results()
                .map(part -> Duration.of(Long.parseLong(part.group(1)), requireNonNull(UNITS.get(part.group(2)))))
                .reduce(Duration.ZERO, Duration::plus);
    }
}
