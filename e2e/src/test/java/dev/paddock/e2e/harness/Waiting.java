package dev.paddock.e2e.harness;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** How tests wait. The limit is generous, since it only bounds how long a failing test takes. */
public final class Waiting {

    public static final Duration LIMIT = Duration.ofSeconds(Long.getLong("wait.seconds", 120));

    private Waiting() {}

    public static ConditionFactory eventually(String what) {
        return Awaitility.await(what)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .atMost(LIMIT);
    }
}
