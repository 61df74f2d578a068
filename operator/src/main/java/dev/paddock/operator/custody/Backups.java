package dev.paddock.operator.custody;

import dev.paddock.core.ledger.BackupFormat;
import dev.paddock.core.receipt.Keyring;
import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.ledger.Snapshot;
import dev.paddock.operator.ledger.Snapshots;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Clock;
import java.util.function.Consumer;

/** Backs up the embedded store while runs go on, and restores such a backup into either store. */
@Singleton
public final class Backups {
    private final Snapshots snapshots;
    private final ArtifactStore store;
    private final Shredder shredder;
    private final Clock clock;

    public Backups(Snapshots snapshots, ArtifactStore store, Shredder shredder, Clock clock) {
        this.snapshots = snapshots;
        this.store = store;
        this.shredder = shredder;
        this.clock = clock;
    }

    /** The bytes of an artifact are durable before its row is, so the snapshot names none that can't be read. */
    public void write(Keyring keys, OutputStream out) throws IOException {
        try (Shredder.Turn _ = shredder.takeTurn();
                var scratch = new Scratch();
                Snapshot snapshot = snapshots.take(scratch.ledger())) {
            new BackupWriter(store, out).write(keys, scratch.ledger(), snapshot, clock.instant());
        }
    }

    /** Nothing changes unless all of the backup is sound. {@code keys} is called just before the ledger changes. */
    public BackupFormat.Summary restore(InputStream in, Consumer<Keyring> keys) throws IOException {
        try (Shredder.Turn _ = shredder.takeTurn();
                var scratch = new Scratch()) {
            var backup = new BackupReader(in);
            Keyring restored = backup.keys();
            try (Snapshot snapshot = backup.ledger(scratch.ledger())) {
                snapshots.demandRoom(snapshot);
                try {
                    BackupFormat.Summary summary = backup.artifacts(snapshot, store);
                    keys.accept(restored);
                    snapshots.restore(snapshot);
                    return summary;
                } catch (RuntimeException e) {
                    for (String org : snapshot.orgs()) {
                        store.removeStrays(
                                org, hash -> snapshot.blobSize(org, hash).isPresent());
                    }
                    throw e;
                }
            }
        }
    }
}
