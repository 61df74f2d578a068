package dev.paddock.operator.store;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.paddock.operator.artifact.Bucket;
import dev.paddock.operator.ledger.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jdbi.v3.core.Jdbi;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** A real PostgreSQL and a real S3 server, on a loopback address of their own, for as long as the tests run. */
final class Servers {
    static final String SECRET = UUID.randomUUID().toString();
    static final String HOST = "127.77.%d.%d".formatted(random(1, 255), random(1, 255));
    static final int POSTGRES_PORT = random(11_000, 12_000);
    private static final int S3_PORT = random(12_000, 15_000);
    private static final URI ENDPOINT = URI.create("http://" + HOST + ":" + S3_PORT);
    private static S3Client s3;

    private Servers() {}

    /** Starts them if they aren't up yet. */
    static synchronized S3Client s3() {
        assumeTrue(System.getenv("PADDOCK_SERVERS") != null, "./dev test fetches the servers and sets PADDOCK_SERVERS");
        if (s3 == null) {
            serve("postgres", POSTGRES_PORT);
            serve("s3", S3_PORT);
            s3 = S3Client.builder()
                    .endpointOverride(ENDPOINT)
                    .region(Region.US_EAST_1)
                    .credentialsProvider(
                            StaticCredentialsProvider.create(AwsBasicCredentials.create("paddock", SECRET)))
                    .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                    .forcePathStyle(true)
                    .build();
            await().atMost(Duration.ofMinutes(2))
                    .pollInterval(Duration.ofMillis(500))
                    .ignoreExceptions()
                    .untilAsserted(() -> {
                        new Postgres(url("public", POSTGRES_PORT), "paddock", SECRET);
                        s3.createBucket(request -> request.bucket("paddock"));
                    });
        }
        return s3;
    }

    static String newSchema() {
        s3();
        String name = "s" + random(0, Integer.MAX_VALUE);
        sql("paddock", "public").useHandle(handle -> handle.execute("create schema " + name));
        return name;
    }

    static String url(String schema, int port) {
        return "jdbc:postgresql://%s:%d/paddock?currentSchema=%s".formatted(HOST, port, schema);
    }

    static Jdbi sql(String role, String schema) {
        return Jdbi.create(url(schema, POSTGRES_PORT), role, SECRET);
    }

    static Bucket bucket(String name, String secret) {
        s3();
        return new Bucket(new Bucket.Address(ENDPOINT, "us-east-1", name, "paddock", secret), Duration.ofSeconds(60));
    }

    private static void serve(String kind, int port) {
        try {
            Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), kind);
            var builder = new ProcessBuilder("bash", "../e2e/dev/serve.sh", kind, folder.toString(), HOST, "" + port)
                    .redirectErrorStream(true)
                    .redirectOutput(Path.of("target", kind + ".log").toFile());
            builder.environment().put("STORE_SECRET", SECRET);
            Process server = builder.start();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                server.descendants().forEach(ProcessHandle::destroy);
                server.destroy();
            }));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static int random(int least, int bound) {
        return ThreadLocalRandom.current().nextInt(least, bound);
    }
}
