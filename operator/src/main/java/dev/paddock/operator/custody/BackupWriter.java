package dev.paddock.operator.custody;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.RefusedException;
import dev.paddock.core.ledger.BackupFormat;
import dev.paddock.core.receipt.Keyring;
import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Blob;
import dev.paddock.operator.ledger.Snapshot;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.zip.Deflater;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;
import org.jboss.logging.Logger;

/** Writes one backup. The archive gets its ending only if all went well, so one that failed can't pass for whole. */
final class BackupWriter {
    private static final Logger LOG = Logger.getLogger(BackupWriter.class);

    private final ArtifactStore store;
    private final TarArchiveOutputStream tar;
    private long artifacts;
    private long damaged;

    BackupWriter(ArtifactStore store, OutputStream out) throws IOException {
        this.store = store;
        var gzip = new GzipParameters();
        gzip.setCompressionLevel(Deflater.BEST_SPEED);
        gzip.setBufferSize(64 << 10);
        tar = new TarArchiveOutputStream(new GzipCompressorOutputStream(out, gzip));
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
        tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
    }

    void write(Keyring keys, Path ledger, Snapshot snapshot, Instant time) throws IOException {
        add(BackupFormat.FORMAT, String.valueOf(BackupFormat.VERSION).getBytes(UTF_8));
        add(BackupFormat.KEYS, Json.bytes(keys));
        begin(BackupFormat.LEDGER, Files.size(ledger));
        Files.copy(ledger, tar);
        tar.closeArchiveEntry();
        snapshot.forEachBlob(this::addArtifact);
        add(
                BackupFormat.SUMMARY,
                Json.bytes(new BackupFormat.Summary(time.toString(), snapshot.orgs(), artifacts, damaged)));
        tar.close();
    }

    /** Each is read twice, so that a damaged one costs the backup that one alone. */
    private void addArtifact(String org, Digest hash, long size) throws IOException {
        var blob = new Blob(hash, size);
        try {
            store.copy(org, blob, OutputStream.nullOutputStream());
        } catch (RefusedException e) {
            LOG.errorf("the backup leaves out an artifact of Org %s: %s", org, e.getMessage());
            damaged++;
            return;
        }
        begin(BackupFormat.ARTIFACTS + org + "/" + hash.hex(), size);
        store.copy(org, blob, tar);
        tar.closeArchiveEntry();
        artifacts++;
    }

    private void add(String name, byte[] bytes) throws IOException {
        begin(name, bytes.length);
        tar.write(bytes);
        tar.closeArchiveEntry();
    }

    private void begin(String name, long size) throws IOException {
        var entry = new TarArchiveEntry(name);
        entry.setSize(size);
        entry.setMode(0600);
        entry.setModTime(0);
        tar.putArchiveEntry(entry);
    }
}
