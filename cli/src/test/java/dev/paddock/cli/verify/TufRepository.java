package dev.paddock.cli.verify;

import static dev.paddock.sigstore.TestKey.hex;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.sigstore.TestKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** A TUF repository in a folder, with consistent snapshots and one key for every role. */
final class TufRepository {
    private final Path folder;
    private TestKey key = TestKey.ecdsa();
    private int rootVersion;

    TufRepository(Path folder) throws IOException {
        this.folder = folder;
        Files.createDirectories(folder.resolve("targets"));
        writeRoot(List.of(key));
    }

    Path firstRoot() {
        return folder.resolve("1.root.json");
    }

    void rotateKey() throws IOException {
        TestKey old = key;
        key = TestKey.ecdsa();
        writeRoot(List.of(old, key));
    }

    /** Gives the target's file. */
    Path publish(int version, String trustedRoot, Instant expires) throws IOException {
        byte[] bytes = trustedRoot.getBytes(UTF_8);
        String hash = Digest.of(bytes).hex();
        ObjectNode targets = role("targets", version, expires);
        targets.withObject("/targets/trusted_root.json")
                .put("length", bytes.length)
                .putObject("hashes")
                .put("sha256", hash);
        write(version + ".targets.json", targets, List.of(key));
        ObjectNode snapshot = role("snapshot", version, expires);
        snapshot.withObject("/meta/targets.json").put("version", version);
        write(version + ".snapshot.json", snapshot, List.of(key));
        ObjectNode timestamp = role("timestamp", version, expires);
        timestamp.withObject("/meta/snapshot.json").put("version", version);
        write("timestamp.json", timestamp, List.of(key));
        return Files.write(folder.resolve("targets/" + hash + ".trusted_root.json"), bytes);
    }

    private void writeRoot(List<TestKey> signers) throws IOException {
        rootVersion++;
        ObjectNode root = role("root", rootVersion, Instant.now().plus(1, ChronoUnit.DAYS));
        root.put("consistent_snapshot", true)
                .withObject("/keys/" + id(key))
                .put("keytype", "ecdsa")
                .put("scheme", "ecdsa-sha2-nistp256")
                .putObject("keyval")
                .put("public", key.publicPem());
        for (String role : List.of("root", "targets", "snapshot", "timestamp")) {
            root.withObject("/roles/" + role)
                    .put("threshold", 1)
                    .putArray("keyids")
                    .add(id(key));
        }
        write(rootVersion + ".root.json", root, signers);
    }

    private static ObjectNode role(String type, int version, Instant expires) {
        return Json.object()
                .put("_type", type)
                .put("spec_version", "1.0")
                .put("version", version)
                .put("expires", expires.truncatedTo(ChronoUnit.SECONDS).toString());
    }

    private void write(String name, ObjectNode signed, List<TestKey> signers) throws IOException {
        // TUF's canonical JSON leaves line breaks in strings as they are.
        byte[] canonical =
                new String(Json.canonical(signed), UTF_8).replace("\\n", "\n").getBytes(UTF_8);
        ObjectNode file = Json.object().set("signed", signed);
        for (TestKey signer : signers) {
            file.withArray("/signatures").addObject().put("keyid", id(signer)).put("sig", hex(signer.sign(canonical)));
        }
        Files.write(folder.resolve(name), Json.bytes(file));
    }

    private static String id(TestKey key) {
        return Digest.of(key.publicDer()).hex();
    }
}
