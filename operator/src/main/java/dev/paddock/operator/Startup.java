package dev.paddock.operator;

import dev.paddock.operator.custody.Retention;
import dev.paddock.operator.gateway.Gateway;
import dev.paddock.operator.keys.GatewayKeys;
import dev.paddock.operator.keys.ReceiptKeys;
import dev.paddock.operator.kube.AdmissionProof;
import dev.paddock.operator.kube.Threads;
import dev.paddock.operator.ledger.Database;
import dev.paddock.operator.ledger.Snapshots;
import dev.paddock.operator.operation.Runs;
import dev.paddock.operator.pool.Pods;
import dev.paddock.operator.pool.Pools;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.ReleaseRevocations;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Starts the parts in the order that recovery needs. A standby starts none of them until it is elected. */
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
            Controllers controllers,
            Database database,
            ReceiptKeys receiptKeys,
            Snapshots snapshots,
            Retention retention,
            Election election)
            throws Exception {
        Threads.Task takeOver = () -> {
            database.activate();
            receiptKeys.load();
            catalog.suspendEverywhere(snapshots.suspended());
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
            retention.start();
        };
        if (election.isHeld()) {
            election.stand(takeOver);
        } else {
            takeOver.run();
        }
    }

    void stop(@Observes ShutdownEvent event, Controllers controllers, Election election) {
        controllers.stop();
        election.withdraw();
    }
}
