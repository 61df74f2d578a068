package dev.paddock.e2e.bench;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.evidence.LocalNode;
import dev.paddock.e2e.evidence.OpenRun;
import dev.paddock.e2e.evidence.ScratchRelease;
import dev.paddock.e2e.harness.Api;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What an operation costs on each store, and how soon an open run goes on when its operator is replaced. */
@DisruptiveTest
@ExtendWith(Report.Extension.class)
class StoreBench {
    private static final int REPEATS = Integer.getInteger("store.repeats", 3);
    private static final Duration LEASE = Duration.ofSeconds(15);
    private static final Pattern STARTED = Pattern.compile("started in ([0-9.]+)s");

    private int sent;

    @Test
    void bothStores(TestOrg org, Report report) throws Exception {
        Api agent = OpenRun.agent(org.withToolbox("maxRuntimeMs: 900000"));
        try (var release = ScratchRelease.onDisk()) {
            var embedded = new OpenRun(org, agent, "workspace-write");
            Samples commands = time(embedded, _ -> exec("true"));
            Samples writes = time(embedded, StoreBench::write);
            var starts = new ArrayList<Duration>();
            Samples restarts = replace(release, embedded, release::kill, starts);
            Samples startUp = Samples.of(starts);
            report.add("Open run goes on after a SIGKILL", restarts, "the operator's start-up", startUp, 0.5);
            embedded.close();

            release.moveToPostgres();
            var shared = new OpenRun(org, agent, "workspace-write");
            report.add("PostgreSQL: an operation", time(shared, _ -> exec("true")), "on SQLite", commands, 0.5);
            report.add(
                    "PostgreSQL and S3: an operation with an artifact",
                    time(shared, StoreBench::write),
                    "on SQLite and files",
                    writes,
                    0.5);
            report.add(
                    "Open run goes on after a handover",
                    replace(release, shared, pod -> Resource.of(pod).delete(), new ArrayList<>()),
                    "the operator's start-up",
                    startUp,
                    0.5);
            report.add(
                    "Open run goes on after the leader's SIGKILL",
                    replace(release, shared, release::kill, new ArrayList<>()),
                    "two start-ups and the Lease",
                    Samples.ofNanos(2 * startUp.median() + LEASE.toNanos()),
                    1);
            shared.close();
        }
    }

    private static JsonNode write(int number) {
        return op("artifact_write", "{path: outputs/a, content: 'version %d'}".formatted(number));
    }

    private Samples time(OpenRun run, IntFunction<JsonNode> operation) throws Exception {
        return Samples.time(700, 300, () -> send(run, operation.apply(sent)));
    }

    private void send(OpenRun run, JsonNode operation) {
        JsonNode result = run.send("op-" + ++sent, operation);
        assertThat(result.path("status").asText()).as("%s", result).isEqualTo("ok");
    }

    /** From the end of the active operator to the run's next result. Adds each successor's own start-up to {@code starts}. */
    private Samples replace(ScratchRelease release, OpenRun run, Consumer<JsonNode> end, List<Duration> starts) {
        var gaps = new ArrayList<Duration>();
        for (int i = 0; i < REPEATS; i++) {
            JsonNode active = release.awaitActive();
            ProcessHandle process = LocalNode.process(active);
            long began = System.nanoTime();
            end.accept(active);
            eventually("the operator to end").until(() -> !process.isAlive());
            send(run, exec("true"));
            gaps.add(Duration.ofNanos(System.nanoTime() - began));
            Matcher started = STARTED.matcher(ScratchRelease.log(release.awaitActive()));
            assertThat(started.find()).isTrue();
            starts.add(Duration.parse("PT" + started.group(1) + "S"));
        }
        return Samples.of(gaps);
    }
}
