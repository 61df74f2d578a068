package dev.paddock.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Agent;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Witness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** An artifact of twice the operator's memory, in and out, beside {@code kubectl cp}. */
@DisruptiveTest
@ExtendWith(Report.Extension.class)
class TransferBench {

    @Test
    void oneGibibyte(TestOrg org, Witness plain, Report report) throws Exception {
        org.apply().awaitReady();
        Agent agent = Agent.of(org);
        Path folder = Env.scratch();
        String file = folder + "/in";
        String copy = folder + "/out";
        Resource pod = podWithTar(plain.pod().namespace(), folder);
        String remote = pod.namespace() + "/" + pod.name() + ":/data/file";
        String hash = "sha256:"
                + shell("openssl rand 1073741824 | tee %s | openssl sha256 -r".formatted(file))
                        .substring(0, 64);
        Path header = Files.writeString(folder.resolve("header"), "Authorization: Bearer " + agent.token());
        String curl = "curl -sS --fail --cacert \"$PADDOCK_CA\" -H @%s \"$PADDOCK_URL\"/v1/orgs/%s/artifacts/%s"
                .formatted(header, org.name(), hash);
        JsonNode before = Release.operatorPod();

        report.add(
                "HTTP: 1 GiB in, hashed and synced",
                time(curl + " -T " + file),
                "kubectl cp",
                time("kubectl cp %s %s".formatted(file, remote)),
                1);
        Samples theirs = time("kubectl cp %s %s".formatted(remote, copy));
        Files.delete(Path.of(copy));
        report.add("HTTP: 1 GiB out, hashed", time(curl + " -o " + copy), "kubectl cp", theirs, 1);

        shell("cmp %s %s && rm %1$s %2$s".formatted(file, copy));
        assertThat(Release.operatorPod().at("/status/containerStatuses"))
                .as("no restart")
                .isEqualTo(before.at("/status/containerStatuses"));
    }

    /** {@code kubectl cp} runs tar in the pod. */
    private static Resource podWithTar(String namespace, Path folder) throws IOException {
        Path profile = Files.writeString(
                folder.resolve("tar.yaml"), "{name: tar, operations: [exec_argv], executables: [tar, sleep]}");
        String image = shell("paddock runner build %s --push \"$PADDOCK_REGISTRY\"/paddock/tar".formatted(profile))
                .strip();
        Resource pod = Kube.create(new Resource("v1", "Pod", namespace, "tar").with("""
                spec:
                  terminationGracePeriodSeconds: 0
                  volumes: [{name: data, emptyDir: {}}]
                  containers:
                    - name: tar
                      image: %s
                      command: [sleep, "3600"]
                      env: [{name: PATH, value: /runtime/bin}]
                      volumeMounts: [{name: data, mountPath: /data}]
                """.formatted(image)));
        pod.await("running", object -> object.at("/status/phase").asText().equals("Running"));
        return pod;
    }

    /** Neither side pays for writing out what the other left in the page cache. */
    private static Samples time(String line) throws Exception {
        shell("sync");
        return Samples.time(0, 1, () -> shell(line));
    }

    private static String shell(String line) {
        return Command.run("sh", "-c", line).succeeded();
    }
}
