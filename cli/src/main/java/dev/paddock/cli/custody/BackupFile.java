package dev.paddock.cli.custody;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.Json;
import dev.paddock.core.Text;
import dev.paddock.core.ledger.BackupFormat;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.bouncycastle.bcpg.HashAlgorithmTags;
import org.bouncycastle.bcpg.SymmetricKeyAlgorithmTags;
import org.bouncycastle.openpgp.PGPEncryptedDataGenerator;
import org.bouncycastle.openpgp.PGPEncryptedDataList;
import org.bouncycastle.openpgp.PGPException;
import org.bouncycastle.openpgp.PGPLiteralData;
import org.bouncycastle.openpgp.PGPLiteralDataGenerator;
import org.bouncycastle.openpgp.PGPPBEEncryptedData;
import org.bouncycastle.openpgp.bc.BcPGPObjectFactory;
import org.bouncycastle.openpgp.operator.bc.BcPBEDataDecryptorFactory;
import org.bouncycastle.openpgp.operator.bc.BcPBEKeyEncryptionMethodGenerator;
import org.bouncycastle.openpgp.operator.bc.BcPGPDataEncryptorBuilder;
import org.bouncycastle.openpgp.operator.bc.BcPGPDigestCalculatorProvider;

/** The operator's archive, encrypted with a passphrase as an OpenPGP message, which GnuPG opens too. */
final class BackupFile {
    private static final int BLOCK = 64 << 10;
    private static final int MOST_ITERATIONS = 0xff;

    private interface Reading<T> {
        T of(InputStream archive) throws IOException;
    }

    private final Path path;
    private final char[] passphrase;

    BackupFile(Path path, char[] passphrase) {
        this.path = path;
        this.passphrase = passphrase;
    }

    /** The file appears only once it is on disk and has been read back whole. Only its owner can read it. */
    BackupFormat.Summary write(InputStream archive) throws IOException {
        Path folder = requireNonNull(path.toAbsolutePath().getParent());
        Path draft = Files.createTempFile(folder, ".paddock-", ".tmp");
        draft.toFile().deleteOnExit();
        try (FileChannel file = FileChannel.open(draft, StandardOpenOption.WRITE)) {
            try (OutputStream cipher = encrypting(Channels.newOutputStream(file));
                    OutputStream plain = new PGPLiteralDataGenerator()
                            .open(cipher, PGPLiteralData.BINARY, "", PGPLiteralData.NOW, new byte[BLOCK])) {
                archive.transferTo(plain);
            }
            file.force(true);
            BackupFormat.Summary summary;
            try (InputStream written = open(draft)) {
                summary = decrypt(written, BackupFile::summary);
            }
            Files.move(draft, path);
            return summary;
        } catch (IOException | PGPException e) {
            throw new IOException("no backup was written: " + cause(e), e);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Reads all of it, and fails if any is wrong. */
    BackupFormat.Summary check() throws IOException {
        try (InputStream file = open(path)) {
            try {
                return decrypt(file, BackupFile::summary);
            } catch (IOException | RuntimeException e) {
                throw new IOException("%s is damaged or can't be opened: %s".formatted(path, cause(e)), e);
            }
        }
    }

    void copyTo(OutputStream out) throws IOException {
        try (InputStream file = open(path)) {
            decrypt(file, archive -> archive.transferTo(out));
        }
    }

    private static InputStream open(Path path) throws IOException {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw new IOException(path + " is not a regular file");
        }
        return new BufferedInputStream(Files.newInputStream(path), BLOCK);
    }

    private OutputStream encrypting(OutputStream out) throws IOException, PGPException {
        var generator = new PGPEncryptedDataGenerator(
                new BcPGPDataEncryptorBuilder(SymmetricKeyAlgorithmTags.AES_256).setWithIntegrityPacket(true));
        generator.addMethod(new BcPBEKeyEncryptionMethodGenerator(
                passphrase, new BcPGPDigestCalculatorProvider().get(HashAlgorithmTags.SHA256), MOST_ITERATIONS));
        return generator.open(out, new byte[BLOCK]);
    }

    private <T> T decrypt(InputStream file, Reading<T> reading) throws IOException {
        if (!(new BcPGPObjectFactory(file).nextObject() instanceof PGPEncryptedDataList list
                && !list.isEmpty()
                && list.get(0) instanceof PGPPBEEncryptedData data
                && data.isIntegrityProtected())) {
            throw new IOException("it is not encrypted as \"paddock backup\" does it");
        }
        InputStream plain;
        try {
            plain = data.getDataStream(new BcPBEDataDecryptorFactory(passphrase, new BcPGPDigestCalculatorProvider()));
        } catch (PGPException e) {
            throw new IOException("the passphrase is wrong, or its start is damaged", e);
        }
        try {
            if (!(new BcPGPObjectFactory(plain).nextObject() instanceof PGPLiteralData content)) {
                throw new IOException("it holds no archive");
            }
            T result = reading.of(content.getInputStream());
            if (!data.verify()) {
                throw new IOException("it was changed after it was written");
            }
            return result;
        } catch (PGPException e) {
            throw new IOException(cause(e), e);
        }
    }

    /** Reads on to the checksum at the archive's end. */
    private static BackupFormat.Summary summary(InputStream archive) throws IOException {
        var unzipped = new GzipCompressorInputStream(archive, true);
        var tar = new TarArchiveInputStream(unzipped);
        for (var member = tar.getNextEntry(); member != null; member = tar.getNextEntry()) {
            if (member.getName().equals(BackupFormat.FORMAT)) {
                BackupFormat.demandKnown(new String(tar.readNBytes(BLOCK), UTF_8));
            } else if (member.getName().equals(BackupFormat.SUMMARY)) {
                var summary = Json.read(new String(tar.readAllBytes(), UTF_8), BackupFormat.Summary.class);
                unzipped.transferTo(OutputStream.nullOutputStream());
                return summary;
            }
        }
        throw new EOFException();
    }

    private static String cause(Exception e) {
        return e instanceof EOFException ? "it ends early" : requireNonNullElse(e.getMessage(), "it is damaged");
    }

    static String describe(BackupFormat.Summary summary) {
        return Text.printable("%d Orgs and %d artifacts, as of %s"
                .formatted(summary.orgs().size(), summary.artifacts(), summary.time()));
    }
}
