package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Json.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * The shell as a pod runs it, made with bubblewrap: the first process of its own PID namespace, on a read-only root, and
 * under a UID that has no passwd entry where the test may choose one.
 */
final class Pod implements AutoCloseable {

    static final boolean ROOT = Unchecked.call(() -> Files.getAttribute(Path.of("/proc/self"), "unix:uid"))
            .equals(0);
    static final Path CHROMIUM = Path.of("/usr/lib/chromium/chromium");
    static final String TOKEN = "the-pod's-token";

    private final Process process;
    private final Path log;

    Pod(Path folder, JsonNode profile, Map<String, String> environment, int abi) throws IOException {
        var argv = new ArrayList<>(List.of("bwrap", "--unshare-pid", "--as-pid-1", "--proc", "/proc", "--dev", "/dev"));
        argv.addAll(List.of("--perms", "1777", "--tmpfs", "/dev/shm"));
        for (String shared : List.of("/usr", "/lib", "/lib64", "/etc", "/sys")) {
            argv.addAll(List.of("--ro-bind-try", shared, shared));
        }
        mount(argv, "--ro-bind", Programs.toolbox(), Programs.toolbox().toString());
        argv.addAll(List.of("--perms", "0755", "--dir", "/runtime", "--perms", "0755", "--dir", "/runtime/bin"));
        argv.addAll(List.of("--symlink", Programs.toolbox() + "/bin/python", "/runtime/bin/python"));
        mount(argv, "--ro-bind", Programs.shell(), "/runtime/paddock-shell");
        mount(
                argv,
                "--ro-bind",
                Files.writeString(folder.resolve("profile"), profile.toString()),
                "/runtime/profile.json");
        mount(argv, "--ro-bind", Files.writeString(folder.resolve("token"), TOKEN + "\n"), "/run/paddock/token");
        for (String volume : List.of("/workspace", "/run/browser")) {
            Path empty = Files.createDirectories(folder.resolve("pod" + volume));
            mount(
                    argv,
                    "--bind",
                    Files.setPosixFilePermissions(empty, PosixFilePermissions.fromString("rwxrwxrwx")),
                    volume);
        }
        argv.addAll(List.of("--remount-ro", "/", "--chdir", "/"));
        if (ROOT) {
            String id = String.valueOf(new Random().nextInt(3_000_000, 4_000_000));
            argv.addAll(List.of("/usr/bin/setpriv", "--reuid", id, "--regid", id, "--clear-groups"));
        }
        argv.addAll(List.of("/runtime/paddock-shell", "--connect", "--max-landlock-abi", String.valueOf(abi)));
        log = folder.resolve("pod.log");
        var builder = new ProcessBuilder(argv).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        process = builder.start();
    }

    private static void mount(List<String> argv, String how, Path source, String target) {
        for (Path parent = Path.of("/"); !parent.equals(Path.of(target).getParent()); ) {
            parent = parent.resolve(Path.of(target).getName(parent.getNameCount()));
            argv.addAll(List.of("--perms", "0755", "--dir", parent.toString()));
        }
        argv.addAll(List.of(how, source.toString(), target));
    }

    /** A baked profile, cut more coarsely than an image's is. */
    static ObjectNode profile() {
        return yaml("""
                buildId: build-1
                operations: [artifact_read, artifact_write, artifact_list, exec_argv, browser_step]
                executables:
                  python: {path: %4$s/bin/python, execute: [%1$s], read: [%4$s/lib, /usr/lib, /lib, /etc/ld.so.cache]}
                  chromium:
                    path: %2$s
                    execute: [%1$s, %3$s]
                    read: [/usr/lib, /lib, /etc/ld.so.cache, /etc/fonts, /usr/share/fonts]
                """.formatted(loader(), CHROMIUM, CHROMIUM.getParent(), Programs.toolbox()));
    }

    /** This machine's ELF loader. */
    static String loader() {
        return Unchecked.call(() -> Files.readAllLines(Path.of("/proc/self/maps"))).stream()
                .filter(line -> line.contains("/ld-"))
                .map(line -> line.substring(line.indexOf('/')))
                .findFirst()
                .orElseThrow();
    }

    ProcessHandle shell() {
        return process.children().findFirst().orElseThrow();
    }

    int exitCode() {
        return process.onExit().orTimeout(60, TimeUnit.SECONDS).join().exitValue();
    }

    String log() {
        return Unchecked.call(() -> Files.readString(log));
    }

    @Override
    public void close() {
        process.children().forEach(ProcessHandle::destroyForcibly);
        exitCode();
    }
}
