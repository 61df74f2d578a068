package dev.paddock.e2e.harness;

import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A SandboxRun that has been submitted: its status, and its records as the HTTP API serves them. */
public record Run(TestOrg org, Resource resource) {

    private static final Set<String> FINAL_PHASES = Set.of("Succeeded", "Failed", "Rejected", "Cancelled");

    public String name() {
        return resource.name();
    }

    public JsonNode status() {
        return resource.get().path("status");
    }

    public Run awaitSuccess() {
        return await("Succeeded", "");
    }

    /** Waits for that phase and reason, and fails as soon as the run ends in any other. */
    public Run await(String phase, String reason) {
        String wanted = phase + " " + reason;
        JsonNode last = resource.await(
                wanted, run -> hasEnded(run) || outcome(run.path("status")).equals(wanted));
        assertThat(outcome(last.path("status"))).as(() -> Resource.gist(last)).isEqualTo(wanted);
        return this;
    }

    public Run awaitEnd() {
        resource.await("finished", Run::hasEnded);
        return this;
    }

    private static boolean hasEnded(JsonNode run) {
        return FINAL_PHASES.contains(run.at("/status/phase").asText());
    }

    private static String outcome(JsonNode status) {
        return status.path("phase").asText() + " " + status.path("reason").asText();
    }

    /** Waits until the ledger shows that the operation of that number, from 1, has been dispatched. */
    public Run awaitDispatch(int number) {
        await("Running", "");
        eventually("dispatch of op-" + number)
                .until(() -> eventTypes("op-" + number).contains("sandbox.exec.started"));
        return this;
    }

    /** The grant that the operation of that number waits for, once it is pending. */
    public Resource awaitGrant(int number) {
        return eventually("a grant for op-" + number)
                .until(
                        () -> org.list(Resource.PADDOCK, "CapabilityGrant")
                                .valueStream()
                                .filter(grant -> grant.at("/spec/request/run")
                                                .asText()
                                                .equals(name())
                                        && grant.at("/spec/request/operationId")
                                                .asText()
                                                .equals("op-" + number)
                                        && grant.at("/status/phase").asText().equals("Pending"))
                                .map(Resource::of)
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow();
    }

    public String message() {
        return status().path("message").asText();
    }

    /** The status of the operation of that number, from 1. */
    public JsonNode operation(int number) {
        return status().path("operations").path(number - 1);
    }

    /** For each operation its reason, or {@code ok}. */
    public List<String> outcomes() {
        return status().path("operations")
                .valueStream()
                .map(result -> result.path(result.path("status").asText().equals("ok") ? "status" : "reason")
                        .asText())
                .toList();
    }

    public String stdout(int number) {
        return operation(number).path("stdout").asText();
    }

    public Resource pod() {
        JsonNode run = resource.await(
                "served by a pod", object -> object.at("/status/runner").hasNonNull("pod"));
        return new Resource(
                "v1", "Pod", org.namespace(), run.at("/status/runner/pod").asText());
    }

    /** Its entries in the ledger. */
    public JsonNode events() {
        return org.viewer().list(apiPath() + "/events");
    }

    public List<String> eventTypes() {
        return Json.texts(events(), "type");
    }

    public List<String> eventTypes(String operationId) {
        return Json.texts(Json.tree(Json.where(events(), "operationId", operationId)), "type");
    }

    /** Fails unless each entry follows on from the one before it. */
    public void assertChainIsWhole() {
        JsonNode events = events();
        assertThat(events).hasSizeGreaterThan(1);
        for (int i = 1; i < events.size(); i++) {
            JsonNode before = events.get(i - 1);
            assertThat(events.get(i).path("sequence").asLong())
                    .isEqualTo(before.path("sequence").asLong() + 1);
            assertThat(events.get(i).path("previousHash").asText())
                    .startsWith("sha256:")
                    .isEqualTo(before.path("hash").asText());
        }
    }

    public JsonNode artifacts() {
        return org.viewer().list(apiPath() + "/artifacts");
    }

    /** The bytes of the last artifact with that path. */
    public byte[] artifact(String path) {
        JsonNode artifacts = artifacts();
        assertThat(Json.texts(artifacts, "path")).contains(path);
        return org.artifact(
                Json.where(artifacts, "path", path).getLast().path("hash").asText());
    }

    public String apiPath() {
        return "/v1/orgs/" + org.name() + "/runs/" + name();
    }
}
