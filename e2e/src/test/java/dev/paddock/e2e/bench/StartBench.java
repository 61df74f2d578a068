package dev.paddock.e2e.bench;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Waiting.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Witness;
import io.fabric8.kubernetes.api.model.Quantity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** From creating a run to its success with no warm pod, beside a Kubernetes Job; and the operator's memory. */
@DisruptiveTest
@ExtendWith(Report.Extension.class)
class StartBench {

    private static final int RUNS = 20;
    private static final int RESTARTS = 3;

    @Test
    void coldRunsAndMemory(TestOrg org, TestOrg jobs, Report report) {
        org.withToolbox();
        var cold = new ArrayList<Duration>();
        var baseline = new ArrayList<Duration>();
        timeRun(org); // the node pulls the image
        for (int i = 0; i < RUNS; i++) {
            cold.add(timeRun(org));
            baseline.add(timeJob(jobs));
        }
        JsonNode operator = Release.operatorPod();
        long limit = new Quantity(operator.at("/spec/containers/0/resources/limits/memory")
                        .asText())
                .getNumericalAmount()
                .longValue();
        long busy = workingSet(operator);

        var first = new ArrayList<Duration>();
        long[] fresh = new long[RESTARTS];
        for (int i = 0; i < RESTARTS; i++) {
            Release.restart();
            first.add(timeRun(org));
            fresh[i] = workingSet(Release.operatorPod());
        }

        report.add("Run of true, no warm pod", Samples.of(cold), "Job", Samples.of(baseline), 3);
        report.add("First run after the operator is ready", Samples.of(first), "Job", Samples.of(baseline), 3);
        report.add("Operator's memory after one run", Samples.ofBytes(fresh), "its limit", Samples.ofBytes(limit), 1);
        report.add(
                "Operator's memory after %d runs".formatted(RUNS),
                Samples.ofBytes(busy),
                "its limit",
                Samples.ofBytes(limit),
                1);
    }

    private static Duration timeRun(TestOrg org) {
        return timeUntilComplete(org, org.runObject("", exec("true")));
    }

    private static Duration timeJob(TestOrg jobs) {
        return timeUntilComplete(jobs, job(jobs));
    }

    static ObjectNode job(TestOrg jobs) {
        ObjectNode job =
                jobs.resource("batch/v1", "Job", TestOrg.uniqueName("job")).with("spec: {backoffLimit: 0}");
        ObjectNode pod = Witness.pythonPod(jobs.resource("v1", "Pod", "template"), "");
        pod.withObject("/spec/containers/0").putArray("command").add("/runtime/bin/true");
        job.withObject("/spec/template").set("spec", pod.get("spec"));
        return job;
    }

    /** Both kinds are timed alike: the watch is open before the clock starts, and the pod is gone before the next. */
    private static Duration timeUntilComplete(TestOrg org, JsonNode object) {
        var resource = Resource.of(object);
        try (var stopwatch = new Stopwatch(org, resource.apiVersion(), resource.kind())) {
            Duration taken = stopwatch.time(object);
            resource.delete();
            org.awaitNoPods();
            return taken;
        }
    }

    /** As the kubelet counts it, which is what its limit is held against. Its figures are up to 15 s old. */
    static long workingSet(JsonNode pod) {
        String summary =
                "/api/v1/nodes/" + pod.at("/spec/nodeName").asText() + "/proxy/stats/summary?only_cpu_and_memory=true";
        Instant asked = Instant.now();
        return eventually("the kubelet's next sample")
                .pollInterval(Duration.ofSeconds(1))
                .until(
                        () -> Kube.get(summary)
                                .path("pods")
                                .valueStream()
                                .filter(stats -> stats.at("/podRef/uid").equals(pod.at("/metadata/uid")))
                                .map(stats -> stats.path("memory"))
                                .filter(memory -> memory.has("time")
                                        && Instant.parse(memory.get("time").asText())
                                                .isAfter(asked))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow()
                .path("workingSetBytes")
                .asLong();
    }
}
