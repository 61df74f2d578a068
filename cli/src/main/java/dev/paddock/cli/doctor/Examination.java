package dev.paddock.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.kube.Org;
import dev.paddock.core.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Set;

/** Submits the battery as a SandboxRun, waits for it, and gathers the findings. */
record Examination(Kubernetes kubernetes, Org org, Target target, Duration startTimeout) {
    private static final Set<String> ENDED = Set.of("Succeeded", "Failed", "Rejected", "Cancelled");
    private static final Duration BATTERY_TIME = Duration.ofSeconds(60);
    private static final Duration EVENT_DELAY = Duration.ofSeconds(15);
    private static final Duration KEPT = Duration.ofDays(1);

    Report perform() throws IOException, InterruptedException {
        var battery = new Battery(target);
        ObjectNode request = request(battery);
        JsonNode run = finished(kubernetes.create(org.collection("sandboxruns"), request));
        var outcome = new Outcome(run.path("status"), target);
        var findings = new ArrayList<>(new Admission(kubernetes, org).check(request));
        findings.addAll(outcome.findings(outcome.hasResults() && denialIsReported(run)));
        findings.addAll(battery.judge(run.at("/status/operations")));
        return new Report(org, target.name(), run.at("/metadata/name").asText(), findings);
    }

    private ObjectNode request(Battery battery) throws IOException {
        ObjectNode run = Json.object().put("apiVersion", "paddock.dev/v1alpha1").put("kind", "SandboxRun");
        run.putObject("metadata")
                .put("generateName", "doctor-")
                .putObject("labels")
                .put("paddock.dev/doctor", "true");
        return run.set(
                "spec",
                battery.spec()
                        .put("requestedBy", kubernetes.username())
                        .put("startTimeoutMs", startTimeout.toMillis())
                        .put("ttlSecondsAfterFinished", KEPT.toSeconds()));
    }

    /** The run at its end, or as it was when waiting became pointless. Then it is cancelled. */
    private JsonNode finished(JsonNode created) throws IOException {
        JsonNode run = kubernetes.await(
                org.collection("sandboxruns"),
                created,
                object -> ENDED.contains(phase(object)) || phase(object).equals("AwaitingApproval"),
                startTimeout.plus(BATTERY_TIME));
        if (!ENDED.contains(phase(run))) {
            ObjectNode cancel = Json.object();
            cancel.putObject("spec").put("cancel", true);
            kubernetes.patch(org.path("sandboxruns", run.at("/metadata/name").asText()), cancel);
        }
        return run;
    }

    /** Events are written after the status, so it may take a moment. */
    private boolean denialIsReported(JsonNode run) throws IOException, InterruptedException {
        String events = "/api/v1/namespaces/%s/events?fieldSelector=reason=ExecutableNotAllowed,involvedObject.uid=%s"
                .formatted(org.namespace(), run.at("/metadata/uid").asText());
        Instant deadline = Instant.now().plus(EVENT_DELAY);
        while (kubernetes.get(events).path("items").isEmpty()) {
            if (Instant.now().isAfter(deadline)) {
                return false;
            }
            Thread.sleep(500);
        }
        return true;
    }

    private static String phase(JsonNode run) {
        return run.at("/status/phase").asText();
    }
}
