package dev.paddock.operator;

import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.kube.Settings;
import dev.paddock.operator.ledger.Database;
import dev.paddock.operator.ledger.OrgRecords;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.io.IOException;
import org.jboss.logging.Logger;

/** Opens the ledger and the artifacts on the operator's volume. */
public final class Stores {
    private static final Logger LOG = Logger.getLogger(Stores.class);

    @Produces
    @Singleton
    Database database(Settings settings) {
        return new Database(settings.data().resolve("ledger.db"), () -> {
            LOG.error("another operator has taken over the ledger, so this one stops");
            // At once: it must not touch another pod or status on its way out.
            Runtime.getRuntime().halt(1);
        });
    }

    @Produces
    @Singleton
    ArtifactStore artifacts(Settings settings, OrgRecords orgs) throws IOException {
        return new ArtifactStore(settings.data().resolve("artifacts"), orgs);
    }
}
