package dev.paddock.operator.custody;

import static dev.paddock.core.Reason.INVALID_REQUEST;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.RefusedException;
import dev.paddock.core.Text;
import dev.paddock.core.ledger.BackupFormat;
import dev.paddock.core.receipt.Keyring;
import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Batch;
import dev.paddock.operator.artifact.Blob;
import dev.paddock.operator.ledger.Snapshot;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/** Reads one backup's members in their order. Whatever is wrong with it is {@code invalid_request}. */
final class BackupReader {
    private static final Pattern ARTIFACT =
            Pattern.compile(BackupFormat.ARTIFACTS + "([a-z0-9][a-z0-9.-]*)/([0-9a-f]{64})");
    private static final int MAX_TEXT = 4 << 20;

    private final InputStream unzipped;
    private final TarArchiveInputStream tar;

    BackupReader(InputStream in) {
        unzipped = reading(() -> new GzipCompressorInputStream(in));
        tar = new TarArchiveInputStream(unzipped);
        reading(() -> {
            BackupFormat.demandKnown(expect(BackupFormat.FORMAT).text());
            return this;
        });
    }

    Keyring keys() {
        return reading(() -> Json.read(expect(BackupFormat.KEYS).text(), Keyring.class));
    }

    Snapshot ledger(Path file) {
        return reading(() -> {
            Files.copy(expect(BackupFormat.LEDGER).tar, file);
            return Snapshot.open(file);
        });
    }

    /** Stores the artifacts, and reads on to the archive's checksum. */
    BackupFormat.Summary artifacts(Snapshot snapshot, ArtifactStore store) {
        return reading(() -> {
            long count = 0;
            for (String name = next(); !name.equals(BackupFormat.SUMMARY); name = next()) {
                storeArtifact(name, snapshot, store);
                count++;
            }
            var summary = Json.read(text(), BackupFormat.Summary.class);
            unzipped.transferTo(OutputStream.nullOutputStream());
            if (count != summary.artifacts()) {
                throw new IOException("it holds %d of its %d artifacts".formatted(count, summary.artifacts()));
            }
            return summary;
        });
    }

    private void storeArtifact(String name, Snapshot snapshot, ArtifactStore store) throws IOException {
        Matcher parts = ARTIFACT.matcher(name);
        if (!parts.matches()) {
            throw new IOException("it holds the unknown member " + Text.quoted(name));
        }
        String org = parts.group(1);
        var hash = new Digest(parts.group(2));
        try (Batch batch = store.batch(org, Long.MAX_VALUE)) {
            Batch.Draft draft = batch.draft();
            tar.transferTo(draft);
            Blob blob = draft.finish();
            if (!blob.hash().equals(hash) || !snapshot.blobSize(org, hash).equals(Optional.of(blob.size()))) {
                throw new IOException("artifact %s is not what its ledger recorded".formatted(hash));
            }
            batch.publish();
        }
    }

    private BackupReader expect(String name) throws IOException {
        if (!next().equals(name)) {
            throw new IOException("it lacks " + name);
        }
        return this;
    }

    private String next() throws IOException {
        TarArchiveEntry entry = tar.getNextEntry();
        if (entry == null) {
            throw new IOException("it ends early");
        }
        return entry.getName();
    }

    private String text() throws IOException {
        return new String(tar.readNBytes(MAX_TEXT), UTF_8);
    }

    private interface Step<T> {
        T read() throws IOException;
    }

    private static <T> T reading(Step<T> step) {
        try {
            return step.read();
        } catch (RefusedException e) {
            throw e;
        } catch (IllegalStateException e) {
            throw refused(String.valueOf(e.getMessage()));
        } catch (IOException | RuntimeException e) {
            throw refused("it is damaged or incomplete: " + e.getMessage());
        }
    }

    private static RefusedException refused(String why) {
        return INVALID_REQUEST
                .because("nothing was restored from the backup: " + why)
                .exception();
    }
}
