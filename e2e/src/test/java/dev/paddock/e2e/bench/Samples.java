package dev.paddock.e2e.bench;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/** Measurements of one thing, in ascending order. */
public record Samples(Unit unit, List<Long> values) {

    public enum Unit {
        NANOSECONDS,
        BYTES,
        COUNT
    }

    @FunctionalInterface
    public interface Action {
        void run() throws Exception;
    }

    public Samples {
        if (values.isEmpty()) {
            throw new IllegalArgumentException("nothing was measured");
        }
        values = values.stream().sorted().toList();
    }

    /** Times {@code count} calls, after {@code warmUps} that aren't timed. */
    public static Samples time(int warmUps, int count, Action action) throws Exception {
        long[] nanos = new long[count];
        for (int i = -warmUps; i < count; i++) {
            long began = System.nanoTime();
            action.run();
            if (i >= 0) {
                nanos[i] = System.nanoTime() - began;
            }
        }
        return ofNanos(nanos);
    }

    public static Samples of(Collection<Duration> durations) {
        return ofNanos(durations.stream().mapToLong(Duration::toNanos).toArray());
    }

    public static Samples ofNanos(long... nanos) {
        return new Samples(Unit.NANOSECONDS, LongStream.of(nanos).boxed().toList());
    }

    public static Samples ofBytes(long... bytes) {
        return new Samples(Unit.BYTES, LongStream.of(bytes).boxed().toList());
    }

    public static Samples ofCount(long count) {
        return new Samples(Unit.COUNT, List.of(count));
    }

    public long median() {
        return percentile(50);
    }

    /** By nearest rank, so with fewer than 100 samples the 99th is the largest. */
    public long percentile(int percent) {
        return values.get(Math.ceilDiv(percent * values.size(), 100) - 1);
    }

    String format(long value) {
        return switch (unit) {
            case NANOSECONDS -> String.format(Locale.ROOT, value < 100_000_000 ? "%.2f ms" : "%.0f ms", value / 1e6);
            case COUNT -> String.valueOf(value);
            case BYTES -> String.format(Locale.ROOT, "%.2f MiB", value / 1048576.0);
        };
    }
}
