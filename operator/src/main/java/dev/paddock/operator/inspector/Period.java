package dev.paddock.operator.inspector;

import java.time.Duration;

/** A stretch of time that ends now, and the steps in which a chart shows it. */
enum Period {
    HOUR("1h", "Last hour", Duration.ofHours(1), Duration.ofMinutes(2)),
    DAY("24h", "Last 24 hours", Duration.ofDays(1), Duration.ofHours(1)),
    WEEK("7d", "Last 7 days", Duration.ofDays(7), Duration.ofHours(6)),
    MONTH("30d", "Last 30 days", Duration.ofDays(30), Duration.ofDays(1));

    final Duration length;
    final Duration step;
    private final String key;
    private final String title;

    Period(String key, String title, Duration length, Duration step) {
        this.key = key;
        this.title = title;
        this.length = length;
        this.step = step;
    }

    public String title() {
        return title;
    }

    @Override
    public String toString() {
        return key;
    }
}
