package dev.paddock.operator;

import dev.paddock.operator.gateway.Gateway;
import dev.paddock.operator.keys.GatewayKeys;
import dev.paddock.operator.kube.AdmissionProof;
import dev.paddock.operator.operation.Runs;
import dev.paddock.operator.pool.Pods;
import dev.paddock.operator.pool.Pools;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.ReleaseRevocations;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.security.GeneralSecurityException;

/** Starts the parts in the order that recovery needs. */
@Singleton
final class Startup {
    void start(
            @Observes StartupEvent event,
            GatewayKeys keys,
            ReleaseRevocations revocations,
            Catalog catalog,
            Runs runs,
            Pods pods,
            Gateway gateway,
            Pools pools,
            AdmissionProof proof,
            Controllers controllers)
            throws IOException, GeneralSecurityException {
        keys.load(_ -> true);
        revocations.watch();
        catalog.watch();
        // Before any pod could look left over, and before any runner can come back.
        runs.recover();
        pods.watch();
        gateway.listen();
        keys.keepFresh(gateway::usesKeys, pools::adjustAll);
        proof.watch();
        controllers.start();
    }

    void stop(@Observes ShutdownEvent event, Controllers controllers) {
        controllers.stop();
    }
}
