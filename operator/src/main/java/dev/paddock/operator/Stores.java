package dev.paddock.operator;

import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Bucket;
import dev.paddock.operator.kube.Settings;
import dev.paddock.operator.ledger.Database;
import dev.paddock.operator.ledger.OrgRecords;
import dev.paddock.operator.ledger.Postgres;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** Opens the ledger and the artifacts: on the operator's volume, or in PostgreSQL and S3. */
public final class Stores {
    private static final Duration S3_PATIENCE = Duration.ofSeconds(30);

    @Produces
    @Singleton
    Database database(Settings settings, StoreSettings store) {
        Runnable deposed = () -> Election.abdicate("another operator has taken over the ledger");
        return store.postgres()
                .map(server -> new Database(new Postgres(server.url(), server.username(), server.password()), deposed))
                .orElseGet(() -> new Database(settings.data().resolve("ledger.db"), deposed));
    }

    @Produces
    @Singleton
    ArtifactStore artifacts(Settings settings, StoreSettings store, OrgRecords orgs) throws IOException {
        Path root = settings.data().resolve("artifacts");
        if (store.s3().isEmpty()) {
            return new ArtifactStore(root, orgs);
        }
        StoreSettings.S3 s3 = store.s3().get();
        var address = new Bucket.Address(s3.endpoint(), s3.region(), s3.bucket(), s3.id(), s3.secret());
        return new ArtifactStore(root, new Bucket(address, S3_PATIENCE).checked(), orgs);
    }
}
