package dev.paddock.operator;

import dev.paddock.operator.kube.Watches;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;

/** The operator's probes. */
public final class Health {
    @Produces
    @Singleton
    @Readiness
    HealthCheck ready(Controllers controllers, Election election) {
        return () -> HealthCheckResponse.named("controllers")
                .status(election.isHeld() || controllers.started())
                .build();
    }

    /** A watch that has stopped for good is mended by a restart. */
    @Produces
    @Singleton
    @Liveness
    HealthCheck live(Controllers controllers, Watches watches, Election election) {
        return () -> HealthCheckResponse.named("watches")
                .status(election.isSound() && watches.running() && (!controllers.started() || controllers.watching()))
                .build();
    }
}
