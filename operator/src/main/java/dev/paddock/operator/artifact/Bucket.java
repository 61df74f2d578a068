package dev.paddock.operator.artifact;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.exception.SdkServiceException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Objects in S3, at {@code ORG/ab/abcdef…}. The client is told everything, so it never looks for settings or keys. */
public final class Bucket extends Shelf {
    /** Where the bucket is, and the keys to it. */
    public record Address(URI endpoint, String region, String name, String accessKeyId, String secretAccessKey) {
        @Override
        public String toString() {
            return "the bucket %s at %s".formatted(name, endpoint);
        }
    }

    private static final Duration RETRY = Duration.ofMillis(500);

    private final Address address;
    private final Duration patience;
    private final S3Client client;
    private final Workers requests = new Workers("s3");

    /** A request is tried again for as long as {@code patience}, so a short outage fails no operation. */
    public Bucket(Address address, Duration patience) {
        this.address = address;
        this.patience = patience;
        client = S3Client.builder()
                .endpointOverride(address.endpoint())
                .region(Region.of(address.region()))
                .credentialsProvider(StaticCredentialsProvider.create(
                        AwsBasicCredentials.create(address.accessKeyId(), address.secretAccessKey())))
                .defaultsMode(DefaultsMode.STANDARD)
                .overrideConfiguration(settings ->
                        settings.defaultProfileFile(ProfileFile.aggregator().build()))
                .forcePathStyle(true)
                // Not every server knows the newer checksums, and every read is checked against its SHA-256.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .httpClientBuilder(UrlConnectionHttpClient.builder())
                .build();
    }

    /** Fails unless the bucket exists and the keys open it. */
    public Bucket checked() throws IOException {
        send(() ->
                client.listObjectsV2(request -> request.bucket(address.name()).maxKeys(1)));
        return this;
    }

    @Override
    void put(String org, Map<Digest, Path> files) throws IOException {
        long deadline = deadline();
        requests.forEach(
                files.entrySet(),
                file -> send(
                        deadline,
                        () -> client.putObject(
                                request -> request.bucket(address.name()).key(key(org, file.getKey())),
                                file.getValue())));
    }

    @Override
    Optional<InputStream> open(String org, Blob blob) throws IOException {
        return send(() -> {
            try {
                var object = client.getObject(
                        request -> request.bucket(address.name()).key(key(org, blob.hash())));
                if (object.response().contentLength() == blob.size()) {
                    return Optional.of(object);
                }
                object.abort();
                return Optional.empty();
            } catch (NoSuchKeyException _) {
                return Optional.empty();
            }
        });
    }

    @Override
    void delete(String org, Collection<Digest> hashes) throws IOException {
        long deadline = deadline();
        requests.forEach(
                hashes,
                hash -> send(
                        deadline,
                        () -> client.deleteObject(
                                request -> request.bucket(address.name()).key(key(org, hash)))));
    }

    @Override
    Stream<Digest> list(String org) {
        return hashes(
                client
                        .listObjectsV2Paginator(
                                request -> request.bucket(address.name()).prefix(org + "/"))
                        .contents()
                        .stream()
                        .map(S3Object::key));
    }

    private long deadline() {
        return System.nanoTime() + patience.toNanos();
    }

    private <T> T send(Supplier<T> request) throws IOException {
        return send(deadline(), request);
    }

    private <T> T send(long deadline, Supplier<T> request) throws IOException {
        while (true) {
            try {
                return request.get();
            } catch (SdkException | UncheckedIOException e) {
                boolean passing = e instanceof SdkServiceException refusal
                        ? refusal.statusCode() >= 500 || refusal.isThrottlingException()
                        : e instanceof SdkClientException || e.getCause() instanceof IOException;
                if (!passing || System.nanoTime() - deadline > 0) {
                    throw new IOException(address + " failed: " + e.getMessage(), e);
                }
            }
            try {
                Thread.sleep(RETRY);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IOException(e);
            }
        }
    }
}
