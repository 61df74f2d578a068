package dev.paddock.operator.store;

import static dev.paddock.operator.store.Store.about;
import static dev.paddock.operator.store.Store.hash;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.ledger.EventType;
import dev.paddock.core.receipt.Audit;
import dev.paddock.core.receipt.Statement;
import dev.paddock.operator.artifact.Batch;
import dev.paddock.operator.artifact.Blob;
import dev.paddock.operator.ledger.Artifact;
import dev.paddock.operator.ledger.OrgRecords;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.ledger.RunRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What every store must do. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class StoreContract {
    @TempDir
    Path folder;

    final String org = "a" + UUID.randomUUID();
    final String other = "b" + UUID.randomUUID();

    @AutoClose
    Store store;

    /** Each call is another operator on the same data. */
    abstract Store open() throws IOException;

    /** The database, past Paddock and past row-level security. */
    abstract Jdbi sql();

    abstract void overwrite(String key, byte[] bytes) throws IOException;

    abstract List<String> storedKeys(String prefix) throws IOException;

    @BeforeEach
    void openStore() throws IOException {
        store = open();
    }

    @Test
    void keysPodsAndOperationIdsAreEachTakenOnce() {
        RunRecord.Request first =
                store.ledger.open(Store.request(org, "a", "k\0ey")).request();
        assertThat(store.ledger.open(Store.request(org, "b", "k\0ey")).request().id())
                .isEqualTo(first.id());
        RunRecord.Request foreign =
                store.ledger.open(Store.request(other, "b", "k\0ey")).request();
        assertThat(foreign.org()).isEqualTo(other);

        store.ledger.write(first.id(), writer -> writer.claim(Store.claim("pod")));
        assertThatThrownBy(() -> store.ledger.write(foreign.id(), writer -> writer.claim(Store.claim("pod"))))
                .hasMessageContaining("pod_uid");
        store.operate(first, "op-1", "");
        List<JsonNode> before = store.entries(first);
        assertThatThrownBy(() -> store.operate(first, "op-1", "")).hasMessageContaining("operations");

        assertThat(store.entries(first)).isEqualTo(before);
        assertThat(store.ledger.operation(first.id(), "op-1").orElseThrow().result())
                .isNotNull();
        assertThat(store.ledger.summaries(first.id(), 5)).hasSize(1);
        assertThat(store.ledger.lastDispatch(first.id())).isEqualTo(1);
        assertThat(store.ledger.unfinishedRuns()).hasSize(2);
        assertThat(store.ledger.run(other, first.id())).isEmpty();
    }

    @Test
    void receiptCoversTheRunAndClosesIt() {
        RunRecord.Request run = store.start(org, "a");
        Blob input = store.upload(org, "in", 100);
        var spent = new ArrayList<Boolean>();
        store.ledger.write(run.id(), writer -> {
            writer.artifact(Artifact.of(run, null, Artifact.INPUT, "inputs/a", input.hash(), 2, "none"), Json.object());
            writer.request("op-0", hash("op-0"), Json.object());
            writer.awaitApproval("op-0", "grant");
        });
        store.pass(Duration.ofSeconds(7));
        store.ledger.write(run.id(), writer -> {
            writer.resume("op-0");
            spent.addAll(List.of(writer.spend("grant", 1), writer.spend("grant", 1)));
            writer.append(EventType.CAPABILITY_GRANTED, about("op-0").put("decidedBy", "grace"));
        });
        store.operate(run, "op-1", "out");
        store.finish(run);

        Statement receipt = store.receipt(run);
        JsonNode facts = receipt.predicate();
        assertThat(List.of("/manifest/hash", "/policy/hash", "/runner/hash", "/inputs/0/hash", "/outputs/0/hash"))
                .map(field -> Digest.parse(facts.at(field).asText()))
                .containsExactly(hash("manifest"), hash("policy"), hash("runner"), hash("in"), hash("out"));
        assertThat(facts.at("/approvals/0/decidedBy").asText()).isEqualTo("grace");
        assertThat(spent).containsExactly(true, false);
        assertThat(store.ledger.grantUses("grant")).isEqualTo(1);
        assertThat(store.ledger.run(run.id()).orElseThrow().paused()).hasSeconds(7);
        Audit.events(receipt, store.entries(run).iterator());
        assertThatThrownBy(() -> store.operate(run, "op-2", "")).hasMessageContaining("takes no more entries");
    }

    @Test
    void receiptOfVeryManyLongPathsListsTheLatestAndCountsTheRest() {
        RunRecord.Request run = store.start(org, "many");
        store.ledger.write(run.id(), writer -> {
            for (int i = 1; i <= 900; i++) {
                writer.artifact(
                        Artifact.of(run, "op-1", "output", "a".repeat(4000) + i, Store.hash(""), 0, "none"),
                        Json.object());
            }
        });
        store.finish(run);

        JsonNode facts = store.receipt(run).predicate();
        int listed = facts.path("outputs").size();
        assertThat(listed).isBetween(500, 899);
        assertThat(facts.at("/omitted/outputs").asInt()).isEqualTo(900 - listed);
        assertThat(facts.path("outputs").get(listed - 1).path("path").asText()).endsWith("a900");
    }

    @Test
    void runsThatFinishTogetherMakeOneChainForEachOrg() throws IOException {
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            IntStream.range(0, 24)
                    .forEach(i -> threads.execute(() -> store.run(i % 2 == 0 ? org : other, "r" + i, "same")));
        }

        assertThat(List.of(store.audit(org).runs(), store.audit(other).runs())).containsOnly(12L);
        assertThat(store.orgs.storedBytes(org)).isEqualTo(4);
    }

    @Test
    void rejectedRunLeavesAReportThatNeedsNoRoomAmongArtifacts() throws IOException {
        RunRecord.Request run =
                store.ledger.open(Store.request(org, "a", "key")).request();
        store.ledger.write(
                run.id(),
                writer -> writer.finish(Phase.REJECTED, Reason.SIGNATURE_INVALID.because("forged\0"), Json.object()));

        Artifact report = store.ledger.latestArtifacts(run.id(), 5).getFirst();
        assertThat(report.kind()).isEqualTo("denial_report");
        assertThat(store.read(org, report.hash())).contains("signature_invalid", "forged");
        assertThat(storedKeys(org)).isEmpty();
        assertThat(store.ledger.runWithKey(org, "key")).isEmpty();
        assertThat(store.audit(org).runs()).isEqualTo(1);
    }

    @Test
    void replacedOperatorWritesNothing() throws IOException {
        RunRecord.Request run = store.start(org, "a");
        try (Store successor = open()) {
            assertThatThrownBy(() -> store.operate(run, "op-1", "")).hasMessageContaining("another operator");
            assertThat(store.deposed).isTrue();

            successor.operate(run, "op-1", "");
            successor.finish(run);
            assertThat(successor.audit(org).events()).isEqualTo(6);
        }
    }

    @Test
    void ledgerOfANewerReleaseIsRefusedAndUntouched() {
        RunRecord.Request run = store.start(org, "a");
        sql().useHandle(handle -> handle.execute("""
                insert into flyway_schema_history (installed_rank, version, description, type, script, checksum, installed_by, execution_time, success)
                values (99, '99', 'later', 'SQL', 'V99__later.sql', 1, 'test', 0, true)"""));

        assertThatThrownBy(this::open).hasMessageContaining("newer release");
        store.finish(run);
        assertThat(store.deposed).isFalse();
    }

    @Test
    void storageLimitCountsWhatIsStillBeingWritten() {
        store.upload(org, "1234", 10);
        try (Batch open = store.artifacts.batch(org, 10)) {
            open.add(new byte[4]);
            assertThatThrownBy(() -> store.upload(org, "abc", 10)).hasMessageContaining("spec.limits.storage");
            store.upload(other, "abc", 10);
        }
        store.upload(org, "abcdef", 10);
        assertThatThrownBy(() -> store.upload(org, "x", 10)).hasMessageContaining("spec.limits.storage");
    }

    @Test
    void damagedArtifactIsNeverServedWholeAndCanBeMended() throws IOException {
        String text = "x".repeat(200_000);
        Blob blob = store.upload(org, text, Long.MAX_VALUE);
        for (String damage : List.of("y" + text.substring(1), text.substring(1), text + text, "")) {
            overwrite(storedKeys(org).getFirst(), damage.getBytes(UTF_8));
            var served = new ByteArrayOutputStream();
            assertThatThrownBy(() -> store.artifacts.copy(org, blob, served)).hasMessageContaining("damaged");
            assertThat(served.size()).isLessThan(text.length());
        }

        store.upload(org, text, Long.MAX_VALUE);
        assertThat(store.read(org, blob.hash())).isEqualTo(text);
        assertThat(store.read(org, store.upload(org, "", Long.MAX_VALUE).hash()))
                .isEmpty();
        assertThat(store.artifacts.find(other, blob.hash())).isEmpty();
    }

    @Test
    void retentionRemovesOnlyWhatIsOldAndUnused() throws IOException {
        RunRecord.Request old = store.run(org, "old", "expires");
        store.run(org, "older", "shared");
        store.run(other, "foreign", "expires");
        RunRecord.Request live = store.start(org, "live");
        store.operate(live, "op-1", "live");
        store.upload(org, "held", 100);
        store.upload(org, "renewed", 100);
        store.pass(Duration.ofDays(2));
        store.upload(org, "renewed", 100);
        store.run(org, "young", "shared");

        try (Batch staging = store.artifacts.batch(org, 100)) {
            assertThat(staging.find(hash("held"))).isPresent();
            store.shredder.expire(org, "1d");
            store.shredder.expire(org, "1d");
        }

        assertThat(store.ledger.run(old.id())).isEmpty();
        assertThat(store.entries(old)).isEmpty();
        assertThat(store.artifacts.find(org, hash("expires"))).isEmpty();
        for (String kept : List.of("shared", "live", "held", "renewed")) {
            assertThat(store.read(org, hash(kept))).isEqualTo(kept);
        }
        assertThat(storedKeys(org)).hasSize(4);
        assertThat(store.orgs.storedBytes(org)).isEqualTo("sharedliveheldrenewed".length());
        assertThat(store.read(other, hash("expires"))).isEqualTo("expires");
        assertThat(store.audit(org)).extracting("runs", "tombstones", "removed").containsExactly(1L, 1L, 2L);

        store.finish(live);
        store.pass(Duration.ofDays(2));
        store.shredder.expire(org, "1d");
        assertThat(store.audit(org)).extracting("runs", "tombstones", "removed").containsExactly(0L, 1L, 5L);
        assertThat(storedKeys(org)).isEmpty();
    }

    @Test
    void erasureLeavesATombstoneAndFreesTheName() throws IOException {
        var later = new OrgRecords.Owner("later", "org-" + org);
        store.run(other, "foreign", "private");
        RunRecord.Request run = store.start(org, "a");
        store.operate(run, "op-1", "private");
        store.ledger.write(
                run.id(),
                writer -> IntStream.range(0, 2100)
                        .forEach(_ -> writer.append(EventType.PATH_DENIED, about("confidential"))));
        store.orgs.acceptManifest(org, "toolbox", Instant.EPOCH);
        try (Batch crashed = store.artifacts.batch(org, 100)) {
            crashed.add("stray".getBytes(UTF_8));
            crashed.publish();
        }
        assertThatThrownBy(() -> store.shredder.erase(org, "ada")).hasMessageContaining("has not finished");
        store.finish(run);
        assertThat(store.orgs.take(org, later, false)).isFalse();

        store.shredder.erase(org, "ada");

        for (String table : List.of("runs", "entries", "operations", "artifacts", "approvals", "blobs")) {
            List<String> owners = sql().withHandle(handle -> handle.select("select org from " + table)
                    .mapTo(String.class)
                    .list());
            assertThat(owners).as(table).doesNotContain(org);
        }
        assertThat(storedKeys(org)).isEmpty();
        assertThat(store.read(other, hash("private"))).isEqualTo("private");
        assertThat(store.orgs.newestManifest(org, "toolbox")).isEqualTo(Instant.EPOCH);
        assertThat(store.orgs.take(org, later, false)).isTrue();
        store.run(org, "next", "");
        assertThat(store.audit(org)).extracting("runs", "tombstones", "removed").containsExactly(1L, 1L, 1L);
    }

    @Test
    void backupTakenWhileRunsGoOnRestoresSuspended() throws IOException {
        byte[] backup;
        RunRecord.Request first;
        String pem;
        try (Store source = Store.embedded(folder.resolve("source"))) {
            first = source.run(org, "first", "first");
            source.run(other, "foreign", "foreign");
            var done = new AtomicBoolean();
            var load = CompletableFuture.runAsync(() -> {
                for (int i = 0; !done.get(); i++) {
                    source.run(org, "r" + i, "output " + i);
                }
            });
            source.run(org, "second", "second");
            backup = source.backup();
            done.set(true);
            load.join();
            pem = source.keys.get().pem();
        }
        assertThat(store.snapshots.suspended()).isFalse();

        store.restore(backup);

        assertThat(store.snapshots.suspended()).isTrue();
        assertThat(store.read(other, hash("foreign"))).isEqualTo("foreign");
        List<String> hashes = sql().withHandle(handle -> handle.select("select hash from artifacts where org = ?", org)
                .mapTo(String.class)
                .list());
        for (String recorded : hashes) {
            assertThat(hash(store.read(org, Digest.parse(recorded)))).hasToString(recorded);
        }
        Audit.events(store.receipt(first), store.entries(first).iterator());
        store.run(org, "next", "next");
        assertThat(Store.audit(store.export(org).lines().toList(), pem).runs()).isGreaterThanOrEqualTo(3);
        assertThatThrownBy(() -> store.restore(backup)).hasMessageContaining("already has records");
        store.snapshots.resume();
        assertThat(store.snapshots.suspended()).isFalse();
    }

    @Test
    void damagedBackupChangesNothing() throws IOException {
        byte[] backup;
        try (Store source = Store.embedded(folder.resolve("source"))) {
            source.run(org, "a", "first");
            source.run(org, "b", "second");
            backup = source.backup();
        }
        var random = new Random(8);
        var damaged = new ArrayList<>(List.of(
                new byte[0], Arrays.copyOf(backup, backup.length - 1), Arrays.copyOf(backup, backup.length / 2)));
        for (int i = 0; i < 6; i++) {
            byte[] flipped = backup.clone();
            flipped[random.nextInt(20, backup.length - 20)] ^= (byte) 0xff;
            damaged.add(flipped);
        }
        String keys = store.keys.get().pem();

        for (byte[] bytes : damaged) {
            assertThatThrownBy(() -> store.restore(bytes)).hasMessageContaining("nothing was restored");
        }

        assertThat(store.orgs.names()).isEmpty();
        assertThat(storedKeys(org)).isEmpty();
        assertThat(store.keys.get().pem()).isEqualTo(keys);
        assertThat(store.snapshots.suspended()).isFalse();
        store.restore(backup);
    }
}
