package dev.paddock.operator.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.ledger.EventType;
import dev.paddock.core.manifest.Sandbox;
import dev.paddock.core.manifest.SandboxMode;
import dev.paddock.core.receipt.Audit;
import dev.paddock.core.receipt.Keyring;
import dev.paddock.core.receipt.PublicKeys;
import dev.paddock.core.receipt.Statement;
import dev.paddock.crds.RunStatus;
import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Batch;
import dev.paddock.operator.artifact.Blob;
import dev.paddock.operator.artifact.Shelf;
import dev.paddock.operator.custody.Backups;
import dev.paddock.operator.custody.Shredder;
import dev.paddock.operator.ledger.Artifact;
import dev.paddock.operator.ledger.Claim;
import dev.paddock.operator.ledger.Database;
import dev.paddock.operator.ledger.Engine;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.Notary;
import dev.paddock.operator.ledger.OrgRecords;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.ledger.Receipts;
import dev.paddock.operator.ledger.Removals;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.ledger.Snapshots;
import dev.paddock.operator.ledger.Sqlite;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** The ledger and the artifacts as one operator has them, with a clock that tests move. */
final class Store implements AutoCloseable {
    final AtomicBoolean deposed = new AtomicBoolean();
    final AtomicReference<Keyring> keys = new AtomicReference<>(Keyring.generate());
    final Database database;
    final Ledger ledger;
    final OrgRecords orgs;
    final Receipts receipts;
    final Removals removals;
    final Snapshots snapshots;
    final ArtifactStore artifacts;
    final Shredder shredder;
    final Backups backups;
    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2027-01-01T00:00:00Z"));

    Store(Engine engine, Path folder, Optional<Shelf> shelf) throws IOException {
        InstantSource time = now::get;
        Clock clock = time.withZone(ZoneOffset.UTC);
        Notary notary = statement -> keys.get().sign(statement);
        database = new Database(engine, () -> deposed.set(true));
        database.activate();
        ledger = new Ledger(database, notary, clock);
        orgs = new OrgRecords(database, clock);
        receipts = new Receipts(database, notary, clock);
        removals = new Removals(database, notary, clock);
        snapshots = new Snapshots(database);
        Path root = folder.resolve("artifacts");
        artifacts = shelf.isPresent() ? new ArtifactStore(root, shelf.get(), orgs) : new ArtifactStore(root, orgs);
        shredder = new Shredder(removals, artifacts, clock);
        backups = new Backups(snapshots, artifacts, shredder, clock);
    }

    static Store embedded(Path folder) throws IOException {
        return new Store(new Sqlite(Files.createDirectories(folder).resolve("ledger.db")), folder, Optional.empty());
    }

    static Digest hash(String text) {
        return Digest.of(text.getBytes(UTF_8));
    }

    static RunRecord.Request request(String org, String name, String idempotencyKey) {
        return new RunRecord.Request(
                UUID.randomUUID().toString(), org, "org-" + org, name, "toolbox", hash("spec"), "ada", idempotencyKey);
    }

    static Claim claim(String podUid) {
        return new Claim(
                "pod",
                podUid,
                hash("secret"),
                "key",
                1 << 20,
                8,
                "{\"image\":\"registry.example.com/runner@%s\"}".formatted(hash("runner")),
                "signature",
                hash("manifest"),
                hash("runner"),
                hash("policy"),
                new Sandbox(SandboxMode.WORKSPACE_WRITE, SandboxMode.NETWORK_OFF));
    }

    static ObjectNode about(String operationId) {
        return Json.object().put("operationId", operationId).put("op", "exec_argv");
    }

    void pass(Duration time) {
        now.updateAndGet(before -> before.plus(time));
    }

    RunRecord.Request start(String org, String name) {
        orgs.take(org, new OrgRecords.Owner("uid", "org-" + org), true);
        RunRecord.Request run = ledger.open(request(org, name, null)).request();
        ledger.write(run.id(), writer -> writer.claim(claim(run.id())));
        return run;
    }

    /** One operation, as its two writes. It leaves {@code output} as a file, unless that is empty. */
    void operate(RunRecord.Request run, String id, String output) {
        ledger.write(run.id(), writer -> {
            writer.append(
                    EventType.CAPABILITY_REQUESTED,
                    about(id).set("args", Json.object().put("cwd", "/workspace")));
            writer.request(id, hash(id), Json.object().put("id", id));
            writer.append(EventType.CAPABILITY_GRANTED, about(id));
            writer.append(EventType.EXEC_STARTED, about(id));
            writer.dispatch(id, 1);
        });
        try (Batch batch = artifacts.batch(run.org(), Long.MAX_VALUE)) {
            List<Blob> blobs = output.isEmpty() ? List.of() : List.of(batch.add(output.getBytes(UTF_8)));
            batch.publish();
            ObjectNode result =
                    Json.object().put("id", id).put("op", "exec_argv").put("status", "ok");
            ledger.write(run.id(), writer -> {
                blobs.forEach(blob -> writer.artifact(
                        Artifact.of(run, id, "output", "outputs/" + id, blob.hash(), blob.size(), "none"), about(id)));
                writer.append(EventType.EXEC_FINISHED, about(id));
                writer.result(id, result, Json.MAPPER.convertValue(result, RunStatus.Step.class));
            });
        }
    }

    void finish(RunRecord.Request run) {
        ledger.write(run.id(), writer -> writer.finish(Phase.SUCCEEDED, null, Json.object()));
    }

    RunRecord.Request run(String org, String name, String output) {
        RunRecord.Request run = start(org, name);
        operate(run, "op-1", output);
        finish(run);
        return run;
    }

    Blob upload(String org, String text, long limit) {
        orgs.take(org, new OrgRecords.Owner("uid", "org-" + org), true);
        try (Batch batch = artifacts.batch(org, limit)) {
            Blob blob = batch.add(text.getBytes(UTF_8));
            batch.publish();
            orgs.addBlob(org, blob.hash(), blob.size());
            return blob;
        }
    }

    String read(String org, Digest hash) throws IOException {
        var out = new ByteArrayOutputStream();
        artifacts.copy(org, artifacts.find(org, hash).orElseThrow(), out);
        return out.toString(UTF_8);
    }

    List<JsonNode> entries(RunRecord.Request run) {
        return ledger.entries(run.id(), 0, 100_000).stream().map(Json::read).toList();
    }

    Statement receipt(RunRecord.Request run) {
        return PublicKeys.parse(keys.get().pem())
                .open(Json.read(receipts.of(run.org(), run.id()).orElseThrow()));
    }

    String export(String org) throws IOException {
        var out = new StringWriter();
        receipts.export(org, out);
        return out.toString();
    }

    Audit.Summary audit(String org) throws IOException {
        return audit(export(org).lines().toList(), keys.get().pem());
    }

    static Audit.Summary audit(List<String> export, String pem) {
        Iterator<JsonNode> lines = export.stream().map(Json::read).iterator();
        PublicKeys trusted = PublicKeys.parse(pem);
        return Audit.export(trusted.open(lines.next()), lines, trusted);
    }

    byte[] backup() throws IOException {
        var out = new ByteArrayOutputStream();
        backups.write(keys.get(), out);
        return out.toByteArray();
    }

    void restore(byte[] backup) throws IOException {
        backups.restore(new ByteArrayInputStream(backup), restored -> keys.updateAndGet(restored::succeeding));
    }

    @Override
    public void close() {
        database.close();
    }
}
