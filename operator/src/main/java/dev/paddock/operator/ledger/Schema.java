package dev.paddock.operator.ledger;

import java.util.Arrays;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationState;
import org.flywaydb.core.api.exception.FlywayValidateException;

/** Brings a ledger's tables up to this release. */
final class Schema {
    private Schema() {}

    /** Refuses a ledger from a newer release, and leaves it as it is. */
    static void migrate(Engine engine) {
        Flyway flyway = Flyway.configure()
                .dataSource(engine.source())
                .ignoreMigrationPatterns(new String[0])
                .load();
        try {
            flyway.migrate();
        } catch (FlywayValidateException e) {
            if (Arrays.stream(flyway.info().all()).anyMatch(step -> step.getState() == MigrationState.FUTURE_SUCCESS)) {
                throw new IllegalStateException(
                        "the ledger was written by a newer release of Paddock, and was left untouched; install that release or a later one");
            }
            throw e;
        }
    }
}
