package dev.paddock.operator.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.core.ledger.BackupFormat;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;

class EmbeddedStoreTest extends StoreContract {
    @Override
    Store open() throws IOException {
        return Store.embedded(folder);
    }

    @Override
    Jdbi sql() {
        return Jdbi.create("jdbc:sqlite:" + folder.resolve("ledger.db"));
    }

    @Override
    void overwrite(String key, byte[] bytes) throws IOException {
        Files.write(Path.of(key), bytes);
    }

    @Override
    List<String> storedKeys(String prefix) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file ->
                            file.startsWith(folder.resolve("artifacts").resolve(prefix)) && Files.isRegularFile(file))
                    .map(Path::toString)
                    .toList();
        }
    }

    @Test
    void erasedTextIsGoneFromTheFiles() throws IOException {
        store.run(org, "confidential", "");
        assertThat(ledgerFiles()).contains("confidential");

        store.shredder.erase(org, "ada");

        assertThat(ledgerFiles()).doesNotContain("confidential");
    }

    @Test
    void backupLeavesOutADamagedArtifactAndSaysSo() throws IOException {
        store.run(org, "a", "damaged");
        overwrite(storedKeys(org).getFirst(), new byte[7]);
        store.run(org, "b", "sound");

        try (Store target = Store.embedded(folder.resolve("target"))) {
            BackupFormat.Summary summary = target.backups.restore(new ByteArrayInputStream(store.backup()), _ -> {});

            assertThat(summary).extracting("artifacts", "damaged").containsExactly(1L, 1L);
            assertThat(target.read(org, Store.hash("sound"))).isEqualTo("sound");
            assertThatThrownBy(() -> target.read(org, Store.hash("damaged"))).hasMessageContaining("damaged");
        }
    }

    private String ledgerFiles() throws IOException {
        return Files.readString(folder.resolve("ledger.db"), ISO_8859_1)
                + Files.readString(folder.resolve("ledger.db-wal"), ISO_8859_1);
    }
}
