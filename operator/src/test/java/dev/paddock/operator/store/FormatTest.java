package dev.paddock.operator.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.receipt.Keyring;
import dev.paddock.core.signature.Signer;
import dev.paddock.core.signature.Signers;
import dev.paddock.core.signature.Verdict;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.ledger.RunRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Format version 1, which every release must open. {@code -Dfixture=write} makes the stored files anew; once a release
 * has that format, a change gets a folder of its own instead.
 */
class FormatTest {
    private static final Path FIXTURE = Path.of("src/test/resources/format-1");

    @TempDir
    Path folder;

    @BeforeAll
    static void writeIfAsked() throws IOException, GeneralSecurityException {
        if (!"write".equals(System.getProperty("fixture"))) {
            return;
        }
        PathUtils.cleanDirectory(Files.createDirectories(FIXTURE));
        try (Store store = Store.embedded(FIXTURE.resolve("data"))) {
            store.run("acme", "erased", "erased");
            store.shredder.erase("acme", "ada");
            store.run("acme", "finished", "café");
            store.ledger.write(
                    store.ledger
                            .open(Store.request("acme", "rejected", null))
                            .request()
                            .id(),
                    writer -> writer.finish(Phase.REJECTED, Reason.MANIFEST_EXPIRED.because("expired"), Json.object()));
            store.operate(store.start("acme", "open"), "op-1", "");
            Files.writeString(FIXTURE.resolve("keys.pub"), store.keys.get().pem());
            Files.writeString(FIXTURE.resolve("export.jsonl"), store.export("acme"));
            Files.write(FIXTURE.resolve("backup.tar.gz"), store.backup());
        }
        signManifest();
    }

    private static void signManifest() throws IOException, GeneralSecurityException {
        Manifest manifest = Manifest.read(Json.read("""
                {"org": "acme", "name": "toolbox", "environment": "production", "runnerVersion": "1",
                 "image": "registry.example.com/runner@%s", "policyHash": "%s", "eventSchemaVersion": "v1",
                 "allowedOps": ["exec_argv"], "allowedExecutables": ["python"], "sandboxModes": ["workspace-write"],
                 "networkPolicy": "off", "maxRuntimeMs": 300000, "maxOutputBytes": 1048576,
                 "createdAt": "2027-01-01T00:00:00Z", "expiresAt": "2027-02-01T00:00:00Z"}""".formatted(Store.hash("runner"), Store.hash("{}"))));
        Keyring key = Keyring.generate();
        var signer = Signature.getInstance("SHA256withECDSA");
        signer.initSign(KeyFactory.getInstance("EC")
                .generatePrivate(new PKCS8EncodedKeySpec(Base64.getDecoder().decode(key.privateKey()))));
        signer.update(manifest.signedBytes());
        Files.write(FIXTURE.resolve("manifest.json"), manifest.signedBytes());
        Files.write(FIXTURE.resolve("manifest.sig"), Base64.getEncoder().encode(signer.sign()));
        Files.writeString(FIXTURE.resolve("manifest.pub"), key.pem());
    }

    @Test
    void volumeOpens() throws IOException {
        PathUtils.copyDirectory(FIXTURE.resolve("data"), folder);
        try (Store store = Store.embedded(folder)) {
            assertGoesOn(store);
        }
    }

    @Test
    void backupRestores() throws IOException {
        try (Store store = Store.embedded(folder)) {
            store.restore(Files.readAllBytes(FIXTURE.resolve("backup.tar.gz")));
            assertGoesOn(store);
        }
    }

    @Test
    void backupOfALaterFormatIsRefused() throws IOException {
        var later = new ByteArrayOutputStream();
        try (var tar = new TarArchiveOutputStream(new GZIPOutputStream(later))) {
            var format = new TarArchiveEntry("format");
            format.setSize(1);
            tar.putArchiveEntry(format);
            tar.write("2".getBytes(UTF_8));
            tar.closeArchiveEntry();
        }
        try (Store store = Store.embedded(folder)) {
            assertThatThrownBy(() -> store.restore(later.toByteArray())).hasMessageContaining("newer release");
        }
    }

    @Test
    void exportAndManifestVerify() throws IOException {
        assertThat(Store.audit(text("export.jsonl").lines().toList(), text("keys.pub"))
                        .runs())
                .isEqualTo(2);
        Manifest manifest = Manifest.read(Json.read(text("manifest.json")));
        assertThat(Signers.of(List.of(new Signer.Key("release", text("manifest.pub"))))
                        .verify(manifest.signedBytes(), text("manifest.sig")))
                .isInstanceOf(Verdict.Verified.class);
    }

    private static void assertGoesOn(Store store) throws IOException {
        assertThat(store.read("acme", Store.hash("café"))).isEqualTo("café");
        RunRecord open = store.ledger.unfinishedRuns().getFirst();
        assertThat(open.claim().runnerHash()).isEqualTo(Store.hash("runner"));
        assertThat(store.ledger.summaries(open.request().id(), 5)).hasSize(1);
        store.finish(open.request());
        assertThat(Store.audit(
                                store.export("acme").lines().toList(),
                                store.keys.get().pem() + text("keys.pub"))
                        .runs())
                .isEqualTo(3);
    }

    private static String text(String name) throws IOException {
        return Files.readString(FIXTURE.resolve(name));
    }
}
