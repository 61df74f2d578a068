package dev.paddock.cli.custody;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.cli.Cli;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupFileTest {
    private static final Path FIXTURE = Path.of("../operator/src/test/resources/format-1");
    /** As the first release encrypted it, which every later one must open. */
    private static final Path STORED = Path.of("src/test/resources/format-1.backup");

    private static final String PASSPHRASE = "stable door café";

    @TempDir
    Path folder;

    private byte[] archive;

    @BeforeEach
    void readFixture() throws IOException {
        archive = Files.readAllBytes(FIXTURE.resolve("backup.tar.gz"));
    }

    @Test
    void onlyItsOwnerWithItsPassphraseGetsTheArchiveBack() throws IOException {
        Path file = folder.resolve("backup");
        var backup = new BackupFile(file, PASSPHRASE.toCharArray());
        assertThat(backup.write(new ByteArrayInputStream(archive)).orgs()).containsExactly("acme");

        var copy = new ByteArrayOutputStream();
        backup.copyTo(copy);
        assertThat(copy.toByteArray()).isEqualTo(archive);
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(check(file, "another passphrase").err()).contains("the passphrase is wrong");
    }

    @Test
    void downloadThatBreaksOffLeavesNoFile() {
        var backup = new BackupFile(folder.resolve("backup"), PASSPHRASE.toCharArray());
        for (int length : List.of(archive.length / 2, archive.length - 1)) {
            assertThatThrownBy(() -> backup.write(new ByteArrayInputStream(archive, 0, length)))
                    .hasMessageContaining("no backup was written");
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void storedBackupOpensButNotOnceItIsDamaged() throws IOException {
        byte[] whole = Files.readAllBytes(STORED);
        assertThat(check(STORED, PASSPHRASE).out()).contains("the backup is whole");

        byte[] changed = whole.clone();
        changed[whole.length / 2] ^= 1;
        byte[] resealed = whole.clone();
        resealed[whole.length - 1] ^= 1;
        for (byte[] damaged :
                List.of(changed, resealed, Arrays.copyOf(whole, whole.length - 30), archive, new byte[0])) {
            Cli result = check(Files.write(folder.resolve("damaged"), damaged), PASSPHRASE);
            assertThat(result.err()).contains("is damaged");
            assertThat(result.code()).isEqualTo(1);
        }
    }

    @Test
    void backupNeedsAGoodPassphraseAndReplacesNoFile() throws IOException {
        Path weak = Files.writeString(folder.resolve("weak"), "secret\n");

        assertThat(Cli.run("backup", folder.resolve("new"), "--passphrase-file", weak)
                        .err())
                .contains("at least 12");
        assertThat(Cli.run("backup", weak, "--passphrase-file", weak).err()).contains("replaces no file");
        assertThat(weak).hasContent("secret");
    }

    private Cli check(Path file, String passphrase) throws IOException {
        return Cli.run(
                "restore",
                "--check",
                file,
                "--passphrase-file",
                Files.writeString(folder.resolve("passphrase"), passphrase + "\r\n"));
    }
}
