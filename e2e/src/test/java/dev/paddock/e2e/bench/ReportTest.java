package dev.paddock.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ReportTest {

    @Test
    void percentilesAreByNearestRank() {
        var samples = Samples.ofNanos(LongStream.range(0, 200).map(i -> 200 - i).toArray());

        assertThat(samples.median()).isEqualTo(100);
        assertThat(samples.percentile(99)).isEqualTo(198);
        assertThat(Samples.ofNanos(7, 3, 5).percentile(99)).isEqualTo(7);
    }

    @Test
    void tableShowsRatiosAndWhetherGoalsAreMet() {
        var report = new Report();
        report.add("quick", Samples.ofNanos(1_000_000, 3_000_000), "slow", Samples.ofNanos(4_000_000), 3);
        report.add("large", Samples.ofBytes(2 << 20), "limit", Samples.ofBytes(1 << 20), 1);

        assertThat(report.table()).isEqualTo("""
                Measured  n    Median       p99  Baseline  Its median  Ratio  Goal
                quick     2   1.00 ms   3.00 ms  slow         4.00 ms   4.00  3.00 met
                large     1  2.00 MiB  2.00 MiB  limit       1.00 MiB   0.50  1.00 MISSED""");
    }
}
