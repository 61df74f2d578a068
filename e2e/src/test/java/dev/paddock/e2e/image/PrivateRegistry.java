package dev.paddock.e2e.image;

import static dev.paddock.e2e.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.paddock.e2e.harness.Env;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/**
 * A real registry that demands a password. The local cluster's node has no route to the host, so one server runs on
 * the loopback of each, on the same port and over the same files. On any other cluster the test is skipped.
 */
final class PrivateRegistry implements AutoCloseable {

    /** The bcrypt hash of "opensesame". */
    private static final String HTPASSWD = "ada:$2b$04$paddockpaddockpaddockuRvgUYFgf3N1qymJcxz.9dP65Ys37PtS\n";

    private final Path folder = Env.scratch();
    private final List<Process> servers = new ArrayList<>();
    private final int port;

    PrivateRegistry() throws IOException {
        Path node = Path.of(Env.get("KUBECONFIG")).resolveSibling("node.pid");
        assumeTrue(Files.exists(node), "not the local cluster");
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Files.writeString(folder.resolve("htpasswd"), HTPASSWD);
        Files.writeString(folder.resolve("registry.yaml"), """
                version: 0.1
                storage: {filesystem: {rootdirectory: "%s/blobs"}}
                auth: {htpasswd: {realm: test, path: htpasswd}}
                http: {addr: "127.0.0.1:%d"}
                """.formatted(folder, port));
        String program =
                node.resolveSibling("../tools/node-bin/docker-registry").toString();
        serve("host.log", program);
        serve("node.log", "nsenter", "--net", "--target", Files.readString(node).strip(), program);
    }

    String host() {
        return "localhost:" + port;
    }

    /** What {@code docker login} would write. */
    String dockerConfig(String password) {
        return "{\"auths\": {\"%s\": {\"auth\": \"%s\"}}}"
                .formatted(host(), Base64.getEncoder().encodeToString(("ada:" + password).getBytes(UTF_8)));
    }

    @Override
    public void close() {
        servers.forEach(Process::destroy);
    }

    private void serve(String logName, String... command) throws IOException {
        Path log = folder.resolve(logName);
        servers.add(new ProcessBuilder(Stream.concat(Stream.of(command), Stream.of("serve", "registry.yaml"))
                        .toList())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start());
        eventually("the registry of " + log).until(() -> Files.readString(log).contains("listening on"));
    }
}
