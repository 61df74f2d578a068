package dev.paddock.e2e.evidence;

import static dev.paddock.e2e.evidence.Auditor.paddock;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Unchecked;
import dev.paddock.e2e.harness.Upstream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Faults under load, on the embedded store and then on PostgreSQL and S3. {@code -Dfault.seed} chooses their order and
 * the operations, and {@code -Dfault.kills} how often the embedded store's operator is killed.
 */
@DisruptiveTest
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FaultIT {
    private static final long SEED = Long.getLong("fault.seed", 1);
    private static final int KILLS = Integer.getInteger("fault.kills", 2);
    private static final JsonNode WRITE = op("artifact_write", "{path: outputs/a, content: kept}");

    private static ScratchRelease release;

    private final Random random = new Random(SEED);
    private final Set<OpenRun> robbed = new HashSet<>();

    private record Fault(String name, Consumer<Load> strike) {}

    @BeforeAll
    static void useAScratchStore() {
        release = ScratchRelease.inMemory();
    }

    @AfterAll
    static void putTheStoreBack() {
        if (release != null) {
            release.close();
        }
    }

    @Test
    @Order(1)
    void embeddedStoreLosesNothingAndRunsNothingTwice(TestOrg org, Upstream upstream) {
        var faults = new ArrayList<>(Collections.nCopies(KILLS, new Fault("kill the operator", _ -> killActive())));
        faults.add(new Fault("restart the API server", _ -> LocalNode.restartApiServer()));
        faults.add(new Fault("cut a runner's connection", load -> load.withRun(run -> cut(run, load))));
        faults.add(new Fault("delete a runner's pod", load -> load.withRun(this::rob)));
        faults.add(new Fault("fill the volume", _ -> Unchecked.call(FaultIT::fillVolume)));
        endure(org, upstream, faults);
    }

    @Test
    @Order(2)
    void backupGrowsIntoPostgres(TestOrg org) {
        var servers = CompletableFuture.runAsync(() -> LocalNode.stores("start", "s3"));
        Run done = org.withToolbox().run("idempotencyKey: once", WRITE).awaitSuccess();
        Run open = org.run(exec("sleep", "250")).awaitDispatch(1);
        var auditor = new Auditor();
        String passphrase = "--passphrase-file=" + auditor.save("passphrase", "a long enough passphrase\n");
        String backup = Env.scratch().resolve("backup").toString();
        paddock("backup", backup, passphrase).succeeded();
        servers.join();

        release.moveToPostgres();
        assertThat(paddock("backup", backup + "2", passphrase).failed()).contains("their own tools");
        assertThat(paddock("restore", backup, passphrase).succeeded()).contains("suspended");

        org.run(WRITE).await("Rejected", "org_suspended");
        open.await("Failed", "outcome_unknown");
        assertThat(done.artifact("outputs/a")).asString(UTF_8).isEqualTo("kept");
        assertThat(paddock("restore", backup, passphrase).failed()).contains("already has records");
        paddock("restore", "--resume").succeeded();
        org.run("idempotencyKey: once", WRITE).awaitSuccess();
        org.run(WRITE).awaitSuccess();
        assertThat(auditor.audit(org).path("runs").asInt())
                .as("the repeat is no run of its own")
                .isEqualTo(4);
        org.awaitNoPods();
    }

    @Test
    @Order(3)
    void postgresLosesNothingAndRunsNothingTwice(TestOrg org, Upstream upstream) {
        release.moveToPostgres();
        endure(
                org,
                upstream,
                List.of(
                        new Fault("kill the leader", _ -> killActive()),
                        new Fault("pause the leader", _ -> pauseUntilDeposed()),
                        new Fault("restart PostgreSQL", _ -> restart("postgres")),
                        new Fault("stop S3", _ -> restart("s3"))));
    }

    private void endure(TestOrg org, Upstream upstream, List<Fault> faults) {
        var shuffled = new ArrayList<>(faults);
        Collections.shuffle(shuffled, random);
        try (var load = new Load(org, upstream, random)) {
            for (Fault fault : shuffled) {
                long began = System.nanoTime();
                fault.strike().accept(load);
                load.awaitProgress();
                IO.println("%s: over after %d s"
                        .formatted(
                                fault.name(),
                                Duration.ofNanos(System.nanoTime() - began).toSeconds()));
            }
            List<OpenRun> runs = load.finish();
            IO.println("seed %d: %s".formatted(SEED, new Checker(org, upstream, robbed).check(runs)));
        }
    }

    private static void killActive() {
        release.kill(release.awaitActive());
    }

    private static void cut(OpenRun run, Load load) {
        JsonNode pod = run.pod()
                .await(
                        "its container to be named",
                        seen -> seen.at("/status/containerStatuses/0").has("containerID"));
        eventually("a connection to cut").until(() -> LocalNode.cutConnection(pod));
        load.awaitProgress();
    }

    private void rob(OpenRun run) {
        robbed.add(run);
        run.pod().delete();
        eventually("the run to end").until(() -> !run.phase().isEmpty());
    }

    /** Keeps it full until even the ledger has no room. */
    private static boolean fillVolume() throws IOException {
        JsonNode operator = release.awaitActive();
        Path filler = release.file("filler");
        try (OutputStream out = Files.newOutputStream(filler)) {
            eventually("the ledger to run out of room").until(() -> {
                assertThatThrownBy(() -> {
                            while (true) {
                                out.write(new byte[64 << 10]);
                            }
                        })
                        .isInstanceOf(IOException.class);
                return ScratchRelease.log(operator).contains("the ledger can't be written");
            });
        }
        return Files.deleteIfExists(filler);
    }

    private static void pauseUntilDeposed() {
        JsonNode leader = release.awaitActive();
        ProcessHandle process = LocalNode.process(leader);
        LocalNode.signal(process, "STOP");
        try {
            eventually("another leader")
                    .until(
                            release::active,
                            pods -> pods.size() == 1
                                    && !Resource.of(pods.getFirst()).equals(Resource.of(leader)));
        } finally {
            LocalNode.signal(process, "CONT");
        }
        eventually("the deposed leader to stop").until(() -> !process.isAlive());
    }

    private static void restart(String server) {
        LocalNode.stores("stop", server);
        LocalNode.stores("start", server);
    }
}
