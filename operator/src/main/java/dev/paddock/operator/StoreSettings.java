package dev.paddock.operator;

import io.smallrye.config.ConfigMapping;
import java.net.URI;
import java.util.Optional;

/** The chart's values for PostgreSQL and S3. Without them the records are on the operator's volume. */
@ConfigMapping(prefix = "paddock.store")
public interface StoreSettings {
    Optional<Postgres> postgres();

    Optional<S3> s3();

    /** This pod's name, under which it stands for election. */
    Optional<String> pod();

    /** Where the ledger is. */
    interface Postgres {
        String url();

        String username();

        String password();
    }

    /** Where the artifacts are. */
    interface S3 {
        URI endpoint();

        String region();

        String bucket();

        String id();

        String secret();
    }
}
