package dev.paddock.e2e.bench;

import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Cosign;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.sigstore.TestKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** How often signatures are verified, how fast a revocation works, and how start-up grows with manifests. */
@DisruptiveTest
@ExtendWith(Report.Extension.class)
class TrustBench {
    private static final int RUNS = 20;
    private static final int ROUNDS = 2;

    @Test
    void verifications(TestOrg org, Report report) {
        org.withToolbox();
        succeed(org, RUNS / 2);
        Resource manifest = org.toolbox().set("runnerVersion: next").sign().apply();
        manifest.awaitReady();
        succeed(org, RUNS / 2);

        report.add(
                "Signatures verified over %d runs".formatted(RUNS),
                Samples.ofCount(Release.verifications(manifest)),
                "versions of the manifest",
                Samples.ofCount(2),
                1);
    }

    private static void succeed(TestOrg org, int runs) {
        Stream.generate(() -> org.run(exec("true"))).limit(runs).toList().forEach(Run::awaitSuccess);
    }

    @Test
    void revocation(TestOrg org, Report report) {
        assumeTrue(
                System.getenv("PADDOCK_KUBECONFIG") == null, "it watches processes, so the node must be this machine");
        org.set("limits: {cpu: 200m, memory: 64Mi, workspace: 16Mi}").apply();
        var revoked = new ArrayList<Ends>();
        var deleted = new ArrayList<Ends>();
        for (int i = 0; i < ROUNDS; i++) {
            Manifest manifest = org.toolbox().set("runnerVersion: round-" + i).sign();
            String edit = "spec: {revoked: {manifestHashes: [%s]}}".formatted(manifest.hash());
            manifest.apply().awaitReady();
            deleted.add(timeToEnd(
                    org,
                    () -> kubectl("delete", "pods", "--all", "--wait=false", "--namespace", org.namespace())
                            .succeeded()));
            revoked.add(timeToEnd(org, () -> org.resource().patch(edit)));
        }

        String what = "Revoking %d runs, to the last ".formatted(RUNS);
        String baseline = "kubectl delete pods";
        Samples commands = samples(revoked, Ends::commands);
        Samples shells = samples(revoked, Ends::shells);
        report.add(what + "command's end", commands, baseline, samples(deleted, Ends::commands), 2);
        report.add(what + "shell's exit", shells, baseline, samples(deleted, Ends::shells), 2);
        report.add(what + "shell's exit", shells, "one second", Samples.of(List.of(Duration.ofSeconds(1))), 1);
    }

    /** From starting kubectl until the runs' commands are gone, and until the shells above them are too. */
    private record Ends(Duration commands, Duration shells) {}

    private static Samples samples(List<Ends> rounds, Function<Ends, Duration> part) {
        return Samples.of(rounds.stream().map(part).toList());
    }

    private static Ends timeToEnd(TestOrg org, Runnable edit) {
        String seconds = "250." + ThreadLocalRandom.current().nextInt(100_000, 1_000_000);
        List<Run> runs = Stream.generate(() -> org.run(exec("sleep", seconds)))
                .limit(RUNS)
                .toList();
        runs.forEach(run -> run.awaitDispatch(1));
        List<ProcessHandle> commands = eventually("every command to start")
                .until(
                        () -> ProcessHandle.allProcesses()
                                .filter(process -> commandLine(process).endsWith(" " + seconds))
                                .toList(),
                        found -> found.size() == RUNS);
        List<ProcessHandle> shells = commands.stream()
                .flatMap(command -> Stream.iterate(
                        command.parent().orElseThrow(),
                        process -> commandLine(process).contains("paddock-shell"),
                        process -> process.parent().orElseThrow()))
                .toList();
        assertThat(shells).hasSizeGreaterThanOrEqualTo(RUNS);
        eventually("every pod to be ready")
                .until(() -> org.list("v1", "Pod")
                        .valueStream()
                        .allMatch(pod -> pod.at("/status/phase").asText().equals("Running")));

        long began = System.nanoTime();
        var editing = CompletableFuture.runAsync(edit);
        var taken = new Ends(awaitEnd(commands, began), awaitEnd(shells, began));
        editing.join();
        runs.forEach(Run::awaitEnd);
        org.awaitNoPods();
        return taken;
    }

    private static Duration awaitEnd(List<ProcessHandle> processes, long began) {
        eventually("every process to end")
                .pollInterval(Duration.ofMillis(10))
                .until(() -> processes.stream().noneMatch(ProcessHandle::isAlive));
        return Duration.ofNanos(System.nanoTime() - began);
    }

    private static String commandLine(ProcessHandle process) {
        return process.info().commandLine().orElse("");
    }

    @Test
    void startUp(TestOrg org, Report report) {
        TestKey key = TestKey.ecdsa();
        org.set("signers: " + Json.tree(List.of(Map.of("name", "bench", "publicKey", key.publicPem()))))
                .apply();

        create(org, key, 0, 100);
        Duration hundred = timeStart(org, 100);
        create(org, key, 100, 1000);
        Duration thousand = timeStart(org, 1000);

        report.add(
                "Restart with 1,000 manifests, to all verified",
                Samples.of(List.of(thousand)),
                "10 times that with 100",
                Samples.of(List.of(hundred.multipliedBy(10))),
                1);
    }

    private static void create(TestOrg org, TestKey key, int from, int to) {
        ObjectNode template = org.toolbox().object();
        JsonNode sorted = Json.parse(Cosign.canonical(template.at("/spec/manifest")));
        IntStream.range(from, to).parallel().forEach(i -> {
            ObjectNode signed = sorted.<ObjectNode>deepCopy().put("name", "m-" + i);
            ObjectNode object = template.deepCopy();
            object.withObject("/metadata").put("name", "m-" + i);
            object.withObject("/spec")
                    .put("signature", key.signBase64(signed.toString().getBytes(UTF_8)))
                    .set("manifest", signed);
            Kube.create(object);
        });
        eventually("every manifest to be ready")
                .pollInterval(Duration.ofSeconds(2))
                .until(() -> org.list(Resource.PADDOCK, "RunnerManifest")
                        .valueStream()
                        .allMatch(manifest -> manifest.at("/status/signedBy").isTextual()));
    }

    private static Duration timeStart(TestOrg org, int manifests) {
        long began = System.nanoTime();
        Release.restart();
        eventually("every manifest to be verified")
                .until(() ->
                        Release.verifications(org.resource(Resource.PADDOCK, "RunnerManifest", "m-\\d+")) >= manifests);
        return Duration.ofNanos(System.nanoTime() - began);
    }
}
