package dev.paddock.e2e.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.shell.Programs;
import dev.paddock.e2e.shell.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The standalone shell: a command beside bubblewrap and a bare spawn, collecting outputs, and its size. */
@ExtendWith(Report.Extension.class)
class ShellBench {

    private static final int COLLECTIONS = 3;

    /** In Python, whose spawn is the bare system call. The JVM's goes through a helper, which would flatter the shell. */
    private static final String SPAWNS = """
            import json, os, subprocess, sys, time
            shell, bin, folder = sys.argv[1:]
            with open(folder + '/manifest.json', 'w') as file:
                json.dump({'allowedOps': ['exec_argv'], 'allowedExecutables': ['true'], 'sandboxModes': ['workspace-write']}, file)
            shell = subprocess.Popen([shell, '--manifest', file.name, '--workspace', folder],
                                     env={'PATH': bin}, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            def confined():
                os.write(shell.stdin.fileno(), b'{"op":"exec_argv","args":{"argv":["true"]}}\\n')
                assert b'"status":"ok"' in os.read(shell.stdout.fileno(), 65536)
            def spawn(*argv):
                assert os.waitpid(os.posix_spawnp(argv[0], argv, {}), 0)[1] == 0
            ways = {
                'shell': confined,
                'bare': lambda: spawn(bin + '/true'),
                'bubblewrap': lambda: spawn('bwrap', '--unshare-all', '--ro-bind', '/', '/', '--dev', '/dev',
                                            '--bind', folder, folder, bin + '/true'),
            }
            nanos = {name: [] for name in ways}
            for _ in range(10):  # in turns, so that all three meet the same load
                for name, way in ways.items():
                    for i in range(-5, 40):
                        began = time.perf_counter_ns()
                        way()
                        if i >= 0: nanos[name].append(time.perf_counter_ns() - began)
            shell.communicate()
            print(json.dumps(nanos))
            """;

    @Test
    void oneCommand(@TempDir Path folder, Report report) {
        String bin = Programs.toolbox() + "/bin";
        JsonNode nanos = Json.parse(
                Command.run(bin + "/python", "-c", SPAWNS, Programs.shell().toString(), bin, folder.toString())
                        .succeeded());

        Samples ours = samples(nanos.get("shell"));
        report.add("exec_argv of true", ours, "bubblewrap", samples(nanos.get("bubblewrap")), 2);
        report.add("exec_argv of true", ours, "bare spawn", samples(nanos.get("bare")), 0.5);
    }

    private static Samples samples(JsonNode nanos) {
        return Samples.ofNanos(nanos.valueStream().mapToLong(JsonNode::asLong).toArray());
    }

    @Test
    void size(@TempDir Path folder, Report report) throws IOException {
        try (var shell = new Shell(folder, "", List.of())) {
            shell.ask(Operations.exec("true"));
            report.add(
                    "Idle shell",
                    Samples.ofBytes(1024 * shell.figure("status", "VmRSS")),
                    "4 MB",
                    Samples.ofBytes(4_000_000),
                    1);
        }
        report.add(
                "Shell's binary", Samples.ofBytes(Files.size(Programs.shell())), "2 MB", Samples.ofBytes(2_000_000), 1);
    }

    @Test
    void collectingBytes(@TempDir Path folder, Report report) throws IOException {
        compare(
                report,
                "250 MiB",
                collect(folder.resolve("large"), 1, 250 << 20),
                "25 MiB",
                collect(folder.resolve("small"), 1, 25 << 20));
    }

    @Test
    void collectingFiles(@TempDir Path folder, Report report) throws IOException {
        compare(
                report,
                "10,000 files",
                collect(folder.resolve("large"), 10_000, 100),
                "1,000 files",
                collect(folder.resolve("small"), 1_000, 100));
    }

    private static void compare(Report report, String large, Collections ours, String small, Collections tenth) {
        Samples tenfold = Samples.ofNanos(
                tenth.changed().values().stream().mapToLong(nanos -> 10 * nanos).toArray());
        report.add("Collecting " + large, ours.changed(), "10 x " + small, tenfold, 0.67);
        report.add("Peak memory collecting " + large, ours.peak(), small, tenth.peak(), 0.67);
        report.add("Next operation, " + large + " unchanged", ours.unchanged(), "collecting them", ours.changed());
    }

    private record Collections(Samples changed, Samples unchanged, Samples peak) {}

    /** Each new shell finds all the files changed, and then none. */
    private static Collections collect(Path folder, int files, int size) throws IOException {
        Path outputs = Files.createDirectories(folder.resolve("workspace/outputs"));
        byte[] content = new byte[size];
        new Random(1).nextBytes(content);
        for (int i = 0; i < files; i++) {
            Files.write(outputs.resolve("file-" + i), content);
        }
        byte[] operation = Operations.exec("true").toString().getBytes(UTF_8);
        long[][] figures = new long[3][COLLECTIONS];
        for (int i = 0; i < COLLECTIONS; i++) {
            try (var shell = new Shell(folder, "allowedExecutables: ['true']", List.of())) {
                shell.ask(Operations.exec("denied")); // it has started, and collected nothing
                for (int pass = 0; pass < 2; pass++) {
                    long began = System.nanoTime();
                    String result = shell.exchange(operation);
                    figures[pass][i] = System.nanoTime() - began;
                    assertThat(Json.parse(result).get("artifacts").size()).isEqualTo(pass == 0 ? files : 0);
                }
                figures[2][i] = 1024 * shell.figure("status", "VmHWM");
            }
        }
        return new Collections(Samples.ofNanos(figures[0]), Samples.ofNanos(figures[1]), Samples.ofBytes(figures[2]));
    }
}
