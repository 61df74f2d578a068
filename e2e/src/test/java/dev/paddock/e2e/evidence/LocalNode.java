package dev.paddock.e2e.evidence;

import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The local cluster's node, as the root of its machine sees it. Only processes inside that node are ever signalled. */
public final class LocalNode {
    private static final Path STATE = Path.of(Env.get("KUBECONFIG")).resolveSibling("");

    private LocalNode() {}

    static boolean exists() {
        return Files.exists(STATE.resolve("node.pid"));
    }

    private static ProcessHandle init() {
        return ProcessHandle.of(Long.parseLong(read(STATE.resolve("node.pid")).strip()))
                .orElseThrow();
    }

    /** The first process of a pod's container. */
    public static ProcessHandle process(JsonNode pod) {
        String id = pod.at("/status/containerStatuses/0/containerID").asText().replace("containerd://", "");
        assertThat(id).hasSize(64);
        Predicate<ProcessHandle> inside =
                process -> read(Path.of("/proc", "" + process.pid(), "cgroup")).contains(id);
        return init().descendants()
                .filter(inside.and(
                        process -> process.parent().filter(inside.negate()).isPresent()))
                .findFirst()
                .orElseThrow();
    }

    static void signal(ProcessHandle process, String signal) {
        Command.run("bash", "-c", "kill -s \"$0\" \"$1\"", signal, "" + process.pid())
                .succeeded();
    }

    /** Kills it, and waits until the node's next one is ready. */
    static void restartApiServer() {
        ProcessHandle server = init().descendants()
                .filter(process -> process.info().command().orElse("").endsWith("/kube-apiserver"))
                .findFirst()
                .orElseThrow();
        server.destroyForcibly();
        eventually("another API server")
                .until(() ->
                        !server.isAlive() && kubectl("get", "--raw", "/readyz").exitCode() == 0);
    }

    /** Resets a runner's connection to the gateway. False if it had none. */
    static boolean cutConnection(JsonNode pod) {
        return !Command.run(
                        "nsenter",
                        "--net",
                        "--target",
                        "" + process(pod).pid(),
                        "ss",
                        "--kill",
                        "--tcp",
                        "--numeric",
                        "--no-header",
                        "dport",
                        "=",
                        "7443")
                .succeeded()
                .isBlank();
    }

    /** Runs a command among the node's mounts. */
    static void mounts(String... argv) {
        Command.run(
                        "",
                        Stream.concat(
                                        Stream.of("nsenter", "--mount", "--pid", "--target", "" + init().pid()),
                                        Stream.of(argv))
                                .toList())
                .succeeded();
    }

    /** Where a path of the node can be reached from here. */
    static Path file(String path) {
        return Path.of("/proc/" + init().pid() + "/root" + path);
    }

    /** Runs {@code stores.sh}, which keeps PostgreSQL and S3. */
    public static String stores(String... words) {
        return Command.run(
                        "",
                        Stream.concat(
                                        Stream.of(
                                                "bash",
                                                Env.file("e2e/cluster/local/stores.sh")
                                                        .toString()),
                                        Stream.of(words))
                                .toList())
                .succeeded();
    }

    /** Empty for the file of a process that has ended. */
    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException _) {
            return "";
        }
    }
}
