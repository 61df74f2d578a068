package dev.paddock.cli.verify;

import dev.paddock.core.Digest;
import dev.sigstore.json.JsonParseException;
import dev.sigstore.tuf.FileSystemTufStore;
import dev.sigstore.tuf.MetaFetcher;
import dev.sigstore.tuf.PassthroughCacheMetaStore;
import dev.sigstore.tuf.RootProvider;
import dev.sigstore.tuf.SigstoreTufClient;
import dev.sigstore.tuf.TrustedMetaStore;
import dev.sigstore.tuf.Updater;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/** A Sigstore instance's TUF repository, and the {@code root.json} from which trust in it starts. */
record Tuf(URI mirror, String root) {
    private static final String TARGET = "trusted_root.json";

    static String publicRoot() throws IOException {
        return RootProvider.fromResource(SigstoreTufClient.PUBLIC_GOOD_ROOT_RESOURCE)
                .get();
    }

    /** Metadata is kept between calls, apart for each first root, so that no mirror can roll it back. */
    byte[] trustedRoot(Path cache) throws IOException {
        String name = Digest.of(root.getBytes(StandardCharsets.UTF_8)).hex();
        var store = FileSystemTufStore.newFileSystemStore(Files.createDirectories(cache.resolve("tuf/" + name)));
        // When the timestamp hasn't changed, the library trusts what it has without looking at any expiry. A mirror
        // could then freeze it for ever. Without its targets it checks those and the snapshot again.
        store.clearMeta("targets");
        var metadata = TrustedMetaStore.newTrustedMetaStore(PassthroughCacheMetaStore.newPassthroughMetaCache(store));
        Updater updater = Updater.builder()
                .setTrustedRootPath(() -> root)
                .setTrustedMetaStore(metadata)
                .setTargetStore(store)
                .setMetaFetcher(MetaFetcher.newFetcher(new Mirror(mirror)))
                .setTargetFetcher(new Mirror(mirror.resolve("targets/")))
                .build();
        try {
            updater.updateMeta();
            Instant expires =
                    metadata.getTimestamp().getSignedMeta().getExpiresAsDate().toInstant();
            if (expires.isBefore(Instant.now())) {
                throw new IOException("the TUF repository at " + mirror + " expired at " + expires);
            }
            updater.downloadTarget(TARGET);
        } catch (JsonParseException | RuntimeException e) {
            throw new IOException("the TUF repository at " + mirror + " does not verify: " + e.getMessage(), e);
        }
        return store.readTarget(TARGET);
    }
}
