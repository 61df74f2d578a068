package dev.paddock.e2e.trust;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Agent;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The three windows of a manifest's life: refresh, grace, and the gate on new runs. */
@ClusterTest
class ExpiryIT {
    private static final String DEAD_LETTER = "paddock.dev/dead-letter";

    @Test
    void aRunnerAsksForARenewalUntilThereIsOne(TestOrg org) {
        org.apply();
        Instant now = Instant.now();
        Manifest ending = org.toolbox().valid(now.minus(Duration.ofHours(10)), now.plus(Duration.ofHours(1)));
        Manifest renewed = org.toolbox().sign();
        Resource manifest = ending.sign().apply();
        manifest.awaitReady();
        assertThat(manifest.awaitEvent("ManifestExpiring").path("type").asText())
                .isEqualTo("Warning");
        Run run = org.run(Collections.nCopies(100, exec("sleep", "1")).toArray(JsonNode[]::new));
        run.awaitDispatch(1);
        eventually("a failed refresh").until(() -> run.eventTypes().contains("runner.manifest.refresh_failed"));

        renewed.apply();

        eventually("a refresh").until(() -> run.eventTypes().contains("runner.manifest.refreshed"));
        assertThat(run.status().path("phase").asText()).isEqualTo("Running");
        List<String> types = run.eventTypes();
        assertThat(types)
                .contains("runner.selected", "runner.started", "runner.policy.loaded", "runner.manifest.loaded")
                .containsSubsequence("runner.manifest.refresh_failed", "runner.manifest.refreshed");
        List<String> before = types.subList(0, types.indexOf("runner.manifest.refreshed"));
        assertThat(Collections.frequency(before, "sandbox.exec.started"))
                .as("operations that began before the refresh had ended")
                .isEqualTo(Collections.frequency(before, "sandbox.exec.finished"));
        assertThat(Json.where(run.events(), "type", "runner.manifest.refreshed")
                        .getFirst()
                        .toString())
                .contains(renewed.hash());
        assertThat(org.podsEverSeen()).hasSize(1);
    }

    @Test
    void aRunThatWorksInTheGatewayAloneIsRenewedToo(TestOrg org, Upstream upstream) {
        JsonNode policy = Json.yaml(
                "{privateRanges: %s, tools: [%s]}".formatted(upstream.ranges("site"), upstream.tool(org, "site", "")));
        org.set("policy: " + policy).apply().awaitReady();
        Instant now = Instant.now();
        String online = Upstream.online(policy).toString();
        org.toolbox()
                .set(online)
                .valid(now.minusSeconds(7200), now.plusSeconds(1200))
                .sign()
                .apply()
                .awaitReady();
        Agent agent = Agent.of(org);
        Run run = agent.open("sandboxModes: [network-proxy-only]").await("Running", "");

        org.toolbox().set(online).sign().apply().awaitReady();
        agent.perform(run, Operations.call("site", "GET", "/ping"));

        assertThat(run.eventTypes()).contains("runner.manifest.refreshed");
    }

    @Test
    void aRunThatStartsJustBeforeExpiryFinishesAndNoOtherStarts(TestOrg org) {
        Run run = startJustBeforeExpiry(org, "", "", 1);
        Resource manifest = org.resource(Resource.PADDOCK, "RunnerManifest", "toolbox");

        assertThat(manifest.awaitNotReady().path("reason").asText()).isEqualTo("ManifestExpired");
        Run late = org.run(exec("true")).await("Rejected", "manifest_expired");

        assertThat(late.eventTypes()).contains("runner.rejected");
        run.awaitSuccess();
        assertThat(run.resource().get().at("/metadata/labels").has(DEAD_LETTER)).isFalse();
    }

    @Test
    void aRunThatOutlastsGraceIsADeadLetterThatNoTtlRemoves(TestOrg org) {
        Run run = startJustBeforeExpiry(org, "graceMs: 500", "ttlSecondsAfterFinished: 0", 200);

        run.await("Failed", "manifest_expired_with_grace_exceeded");

        org.awaitNoPods();
        org.run("ttlSecondsAfterFinished: 0", exec("true")).resource().awaitGone();
        assertThat(run.resource().get().at("/metadata/labels").path(DEAD_LETTER).asText())
                .isEqualTo("true");
    }

    /**
     * Submits a run a second before expiry, whose second operation begins after it. Where the machine is too busy to
     * start one in that time, it tries again with twice as long.
     */
    private static Run startJustBeforeExpiry(TestOrg org, String manifestFields, String runFields, int secondsPast) {
        org.apply();
        for (long lead = 1; lead < 60; lead *= 2) {
            Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
            Instant expiry = now.plusSeconds(3 + lead);
            Manifest manifest =
                    org.toolbox().set(manifestFields).valid(now, expiry).sign();
            manifest.object().withObject("/spec/pool").put("size", 1);
            manifest.apply();
            Instant start = expiry.minusSeconds(lead);
            eventually("the moment to start").until(() -> Instant.now().isAfter(start));
            Run run = org.run(runFields, exec("sleep", String.valueOf(lead + secondsPast)), exec("true"));
            JsonNode seen = run.resource()
                    .await(
                            "started or rejected",
                            object -> object.isMissingNode()
                                    || !object.at("/status/phase")
                                            .asText("Pending")
                                            .equals("Pending"));
            if (seen.at("/status/runner").has("pod")
                    && !seen.at("/status/phase").asText().equals("Rejected")) {
                return run;
            }
        }
        throw new AssertionError("no run started before its manifest expired");
    }
}
