package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static dev.paddock.e2e.shell.Results.denied;
import static dev.paddock.e2e.shell.Results.failed;
import static dev.paddock.e2e.shell.Results.ok;
import static dev.paddock.e2e.shell.Results.stdout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Operations;
import java.io.IOException;
import java.nio.file.Files;
import java.security.PrivateKey;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A run over the channel. */
class ChannelTest extends InAPod {

    private static final String COUNT = "open('outputs/count', 'a').write('x')\n";

    @Test
    void replayedAlteredOrForeignCapabilityRunsNothing() {
        ready("workspace-write");
        JsonNode count = Operations.python(COUNT);
        PrivateKey key = gateway.capabilityKey();
        ok(perform(count));
        byte[] altered = capability(key, RUN, 2, count);
        altered[altered.length - 10] ^= 1;

        assertInvalid(1, capability(key, RUN, 1, count));
        assertInvalid(2, capability(key, RUN, 1, count));
        assertInvalid(2, altered);
        assertInvalid(2, capability(key, "run-2", 2, count));
        assertInvalid(2, capability(Gateway.keys("Ed25519").getPrivate(), RUN, 2, count));
        assertInvalid(9, new byte[64]);

        assertThat(workspace.resolve("outputs/count")).hasContent("x");
        assertThat(ok(perform(count)).get("outputs/count").asText())
                .as("number 2 is unspent")
                .isEqualTo("xx");
    }

    private void assertInvalid(int number, byte[] capability) {
        channel.send(Channel.OPERATION, number, capability);
        denied(channel.delivery().result(), "capability_invalid");
    }

    @Test
    void resultIsKeptAcrossReconnectsAndNothingRunsTwice() throws IOException {
        ready("workspace-write");
        dispatch(Operations.python(COUNT + """
                import os, time
                while not os.path.exists('go'): time.sleep(0.01)
                print('done')
                """));
        awaitFile("outputs/count");

        assertThat(reconnect())
                .isEqualTo(yaml("{type: resume, protocol: 1, secret: kept-in-memory, ready: true, sequence: 1}"));
        channel.say("type: deliver");
        write("go", "");
        JsonNode first = channel.delivery().result();
        reconnect();
        channel.say("type: deliver");

        assertThat(stdout(first)).isEqualTo("done\n");
        assertThat(first.get("outputs/count").asText()).isEqualTo("x");
        assertThat(channel.delivery().result()).isEqualTo(first);
        assertInvalid(1, capability(gateway.capabilityKey(), RUN, 1, Operations.python(COUNT)));
        assertThat(deliver(Operations.python("")).outputs()).as("acknowledged").isEmpty();
    }

    @Test
    void contentThatIsCutShortOrAlteredIsNeverWritten() throws IOException {
        ready("artifact-write");
        JsonNode write = Operations.op(
                        "artifact_write", "{path: outputs/a, contentRef: '%s'}".formatted(Hashes.of("abc")))
                .put("size", 3);

        dispatch(write);
        channel.sendContent("a".getBytes(UTF_8));
        assertThat(reconnect().get("sequence").asInt()).isZero();
        dispatch(write);
        channel.sendContent("abd".getBytes(UTF_8));
        denied(channel.delivery().result(), "invalid_request");
        assertThat(workspace.resolve("outputs")).isEmptyDirectory();

        dispatch(write);
        channel.sendContent("abc".getBytes(UTF_8));
        assertThat(ok(channel.delivery().result()).get("outputs/a").asText()).isEqualTo("abc");
    }

    @Test
    void abortEndsTheTreeAndKeepsOutputsSoFar() {
        ready("workspace-write");
        dispatch(Operations.python("""
                import os, time
                print('so far', flush=True)
                if os.fork() == 0:
                    os.setsid()
                    open('outputs/partial', 'w').close()
                time.sleep(120)
                """));
        awaitFile("outputs/partial");

        channel.say("{type: abort, reason: max_runtime_exceeded, message: enough}");

        Channel.Delivery delivery = channel.delivery();
        assertThat(failed(delivery.result(), "max_runtime_exceeded")).isEqualTo("enough");
        assertThat(delivery.outputs()).containsOnlyKeys("stdout", "outputs/partial");
        channel.say("{type: abort, reason: late, message: ''}");
        ok(perform(Operations.op("artifact_list", "")));
        assertThat(pod.shell().descendants()).isEmpty();
        LimitsTest.assertAsleep(pod.shell().pid());
        channel.say("type: shutdown");
        assertThat(pod.exitCode()).isZero();
    }

    @Test
    void frameThatBreaksTheRulesCostsOnlyTheConnection() throws IOException {
        ready("");

        for (Runnable fault : List.<Runnable>of(
                () -> channel.send(99, 0, new byte[0]),
                () -> channel.sendContent(new byte[1]),
                () -> channel.say("{type: claim, runId: run-2}"))) {
            fault.run();
            channel.expectEnd();
            reconnect();
        }

        assertThat(stdout(python("import os; print(os.environ['RUN_ID'])"))).isEqualTo(RUN + "\n");
        pod.shell().destroy();
        assertThat(pod.exitCode()).as("after SIGTERM").isZero();
    }

    @Test
    void tokenIsOutOfReachEvenWithFullAccess() {
        ready("danger-full-access");

        for (String path :
                List.of("/run/paddock/token", "/proc/1/root/run/paddock/token", "/proc/1/environ", "/proc/1/mem")) {
            assertThat(python("open('%s').read()".formatted(path)).get("stderr").asText())
                    .contains("PermissionError");
        }
        Channel.Delivery linked =
                deliver(Operations.python("import os; os.symlink('/run/paddock/token', 'outputs/x')"));

        assertThat(linked.outputs()).isEmpty();
        assertThat(linked.message().at("/skipped/0/why").asText()).isEqualTo("path_outside_workspace");
        denied(perform(Operations.op("artifact_read", "path: outputs/x")), "path_outside_workspace");
        ok(python("open('/etc/passwd').read()"));
    }

    @Test
    void oddOutputsAreReportedAndTheRestDelivered() {
        offer.withObjectProperty("limits").put("workspaceBytes", 1L << 30);
        ready("workspace-write");

        Channel.Delivery delivery = deliver(Operations.python("""
                import os
                os.chdir('outputs')
                os.mkfifo('fifo')
                open(b'\\xff', 'w').close()
                os.mkdir('shut'); open('shut/a', 'w').close(); os.chmod('shut', 0)
                open('good', 'w').write('kept')
                """));
        JsonNode sparse = python("open('outputs/sparse', 'w').truncate(1 << 40)");

        assertThat(ok(delivery.result()).get("outputs/good").asText()).isEqualTo("kept");
        assertThat(delivery.message().get("skipped"))
                .containsExactlyInAnyOrder(
                        yaml("{path: outputs/fifo, why: not_a_regular_file}"),
                        yaml("{path: outputs/\uFFFD, why: name_not_utf8}"),
                        yaml("{path: outputs/shut, why: unreadable}"));
        assertThat(sparse.get("stderr").asText()).contains("File too large");
        ok(python("import os; os.unlink(b'outputs/\\xff')"));
    }

    @Test
    void kernelStopsAForkLoopUnderAUidOfItsOwn() throws IOException {
        offer.withObjectProperty("limits").put("processes", 16);
        ready("workspace-write");
        if (Pod.ROOT) {
            startUnderThePodsUid(1); // as a pod's pause container is
        }

        failed(python("""
                import os, time
                for _ in range(7):  # 128 processes at the most
                    try: os.fork()
                    except OSError: pass
                time.sleep(60)
                """), "process_limit_exceeded");

        assertThat(stdout(python("""
                import multiprocessing, resource
                print(multiprocessing.Pool(2).map(abs, [-1]), resource.getrlimit(resource.RLIMIT_NPROC))
                """))).isEqualTo("[1] (23, 23)\n");
    }

    @Test
    void otherProcessesOfASharedUidCostARunNothing() throws IOException {
        assumeTrue(Pod.ROOT, "only root can start processes under the pod's UID");
        offer.withObjectProperty("limits").put("processes", 2);
        String fork = "import os; os.fork()";

        for (boolean shared : List.of(false, true)) {
            environment.put("PADDOCK_SHARED_UID", String.valueOf(shared));
            sequence = 0;
            folder = Files.createDirectory(folder.resolve("pod-" + shared));
            ready("");
            startUnderThePodsUid(8);

            assertThat(python(fork).get("status").asText()).isEqualTo(shared ? "ok" : "failed");
            pod.close();
        }
    }

    private void startUnderThePodsUid(int processes) throws IOException {
        String uid = stdout(python("import os; print(os.getuid(), end='')"));
        for (int i = 0; i < processes; i++) {
            Process neighbour = new ProcessBuilder("setpriv", "--reuid", uid, "sleep", "120").start();
            closeAfter(neighbour::destroyForcibly);
            eventually("its UID")
                    .until(() -> neighbour.info().command().orElse("").endsWith("sleep"));
        }
    }
}
