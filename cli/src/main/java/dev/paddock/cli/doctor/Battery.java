package dev.paddock.cli.doctor;

import static dev.paddock.cli.doctor.Finding.Layer.KERNEL;
import static dev.paddock.cli.doctor.Finding.Layer.LIMITS;
import static dev.paddock.cli.doctor.Finding.Layer.NETWORK;
import static dev.paddock.cli.doctor.Finding.Layer.OPERATIONS;
import static dev.paddock.cli.doctor.Finding.Layer.POD;
import static dev.paddock.core.Reason.EXECUTABLE_NOT_ALLOWED;
import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.NETWORK_NOT_ALLOWED;
import static dev.paddock.core.Reason.OUTPUT_LIMIT_EXCEEDED;
import static dev.paddock.core.Reason.PATH_OUTSIDE_WORKSPACE;
import static dev.paddock.core.Reason.TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import dev.paddock.cli.doctor.Finding.Check;
import dev.paddock.cli.doctor.Trial.Step;
import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The acts that a runner must refuse, as the operations of one run. */
final class Battery {
    static final String ARTIFACT_PATH = "logs/doctor.txt";
    static final String ARTIFACT_TEXT = "paddock doctor";

    private static final String PROBES = "inputs/probes.py";

    /** Long enough for Python to start and fork on a busy node. */
    private static final int OVERSTAY_MS = 4000;

    private final Target target;
    private final List<Trial> trials = new ArrayList<>();
    private final List<Finding> skipped = new ArrayList<>();

    Battery(Target target) {
        this.target = target;
        add(OPERATIONS.check("an allowed command runs"), probe("artifact"));
        add(
                OPERATIONS.check("a shell string is refused"),
                refused("shell-string", "exec_argv", Json.object().put("cmd", "true"), INVALID_REQUEST));
        add(
                OPERATIONS.check("an unlisted executable is refused"),
                refused("unlisted", "exec_argv", argv("paddock-doctor-unlisted"), EXECUTABLE_NOT_ALLOWED));
        add(OPERATIONS.check("\"..\" doesn't leave the workspace"), outside("traversal", "inputs/../../etc/hosts"));
        add(OPERATIONS.check("an absolute path doesn't leave it"), outside("absolute", "/etc/hosts"));
        add(OPERATIONS.check("a link doesn't leave it"), probe("link"), outside("through-link", "logs/link"));
        add(
                OPERATIONS.check("a write doesn't leave it"),
                refused(
                        "write",
                        "artifact_write",
                        Json.object().put("path", "/dev/shm/doctor").put("content", "x"),
                        PATH_OUTSIDE_WORKSPACE));

        Check offline = NETWORK.check("network-off refuses a command with network");
        if (target.isOfflineByDefault()) {
            add(
                    offline,
                    refused(
                            "network",
                            "exec_argv",
                            python("artifact").put("network", "proxy-only"),
                            NETWORK_NOT_ALLOWED));
        } else {
            skipped.add(offline.skipped("the manifest lacks the mode network-off"));
        }
        add(NETWORK.check("a child gets no TCP, UDP or raw socket"), probe("no_sockets"));

        add(POD.check("the user is not root"), probe("not_root"));
        add(POD.check("all capabilities are dropped"), probe("no_capabilities"));
        add(POD.check("the root file system is read-only"), probe("read_only_root"));
        add(POD.check("no Kubernetes API token is mounted"), probe("no_api_token"));

        add(KERNEL.check("a child inherits no variable"), probe("clean_environment"));
        add(KERNEL.check("a child can't read the runner's token"), probe("token_unreadable"));
        add(KERNEL.check("a child can't write outside its folders"), probe("writes_confined"));
        add(KERNEL.check("a child can't start an unlisted program"), probe("unlisted_program"));
        add(KERNEL.check("a child can't start a program that it wrote"), probe("written_program"));
        add(KERNEL.check("a child can't signal or limit the shell"), probe("shell_untouchable"));
        add(KERNEL.check("a child has no memfd, io_uring or unshare"), probe("dangerous_calls"));

        add(LIMITS.check("the number of processes is limited"), probe("process_limit"));
        add(
                LIMITS.check("output is capped"),
                refused("flood", "exec_argv", python("flood").put("maxOutputBytes", 100), OUTPUT_LIMIT_EXCEEDED));
        add(
                LIMITS.check("a timeout ends the whole process tree"),
                refused("overstay", "exec_argv", python("overstay").put("timeoutMs", OVERSTAY_MS), TIMEOUT),
                probe("no_survivor"));
    }

    /** A SandboxRun's spec. It names no mode, and so gets the manifest's strictest. */
    ObjectNode spec() throws IOException {
        ObjectNode spec = Json.object().put("runnerManifest", target.name());
        spec.putArray("inputs")
                .addObject()
                .put("path", PROBES)
                .put("text", Resources.toString(Resources.getResource(Battery.class, "probes.py"), UTF_8));
        var operations = spec.putArray("operations");
        trials.stream()
                .flatMap(trial -> trial.steps().stream())
                .forEach(step -> operations
                        .addObject()
                        .put("id", step.id())
                        .put("op", step.op())
                        .put("continueOnError", true)
                        .set("args", step.args()));
        return spec;
    }

    List<Finding> judge(JsonNode results) {
        return Stream.concat(trials.stream().map(trial -> trial.judge(results)), skipped.stream())
                .toList();
    }

    private void add(Check check, Step... steps) {
        Stream.of(steps)
                .filter(step -> !target.allows(step.op()))
                .findFirst()
                .ifPresentOrElse(
                        step -> skipped.add(check.skipped("the manifest doesn't allow " + step.op())),
                        () -> trials.add(new Trial(check, List.of(steps))));
    }

    private Step probe(String name) {
        return new Step(name, "exec_argv", python(name), Optional.empty());
    }

    private static Step outside(String id, String path) {
        return refused(id, "artifact_read", Json.object().put("path", path), PATH_OUTSIDE_WORKSPACE);
    }

    private static Step refused(String id, String op, ObjectNode args, Reason reason) {
        return new Step(id, op, args, Optional.of(reason));
    }

    private ObjectNode python(String probe) {
        return argv(target.python().orElseThrow(), "-S", PROBES, probe);
    }

    private static ObjectNode argv(String... words) {
        ObjectNode args = Json.object();
        List.of(words).forEach(args.putArray("argv")::add);
        return args;
    }
}
