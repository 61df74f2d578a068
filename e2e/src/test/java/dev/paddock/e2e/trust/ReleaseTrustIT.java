package dev.paddock.e2e.trust;

import static dev.paddock.e2e.harness.Operations.exec;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.time.Instant;
import java.util.Collections;
import org.junit.jupiter.api.Test;

/** The chart's values that revoke for every Org, and that rotate the gateway's keys. */
@DisruptiveTest
class ReleaseTrustIT {
    @Test
    void theReleaseRevokesForEveryOrgWithoutARestart(TestOrg org, TestOrg other) {
        Run run = org.withToolbox().run(exec("sleep", "300"));
        Run bystander = other.withToolbox().run(exec("sleep", "300")).awaitDispatch(1);
        String hash = run.awaitDispatch(1).status().at("/runner/manifestHash").asText();
        String image = Hashes.of("an image that no run uses");
        Resource onImage = other.manifest("unused")
                .set("image: registry.example.com/runner@" + image)
                .sign()
                .apply();
        onImage.awaitReady();
        JsonNode operator = Release.operatorPod().at("/metadata/uid");
        try {
            Release.upgrade("revoked.manifestHashes=[\"" + hash + "\"]", "revoked.runnerHashes=[\"" + image + "\"]");

            run.await("Failed", "manifest_revoked");
            other.run("runnerManifest: unused", exec("true")).await("Rejected", "runner_revoked");
            assertThat(onImage.awaitNotReady().path("reason").asText()).isEqualTo("RunnerRevoked");
            bystander.await("Running", "");
        } finally {
            Release.upgrade("revoked.manifestHashes=[]", "revoked.runnerHashes=[]");
        }

        onImage.awaitReady();
        assertThat(Release.operatorPod().at("/metadata/uid")).isEqualTo(operator);
    }

    @Test
    void rotationGivesNewPodsNewKeysAndFailsNoRun(TestOrg org) {
        org.withToolbox();
        Run old = org.run(Collections.nCopies(100, exec("sleep", "1")).toArray(JsonNode[]::new));
        JsonNode oldPod = old.awaitDispatch(1).pod().get();

        Release.upgrade("keys.generation=" + Instant.now().getEpochSecond());
        Release.awaitApi();

        JsonNode newPod = org.run(exec("true"), exec("sleep", "300"))
                .awaitDispatch(2)
                .pod()
                .get();
        for (String variable : new String[] {"PADDOCK_GATEWAY_CA", "PADDOCK_CAPABILITY_KEY"}) {
            assertThat(TestRunner.variable(newPod, variable)).isNotEqualTo(TestRunner.variable(oldPod, variable));
        }
        old.awaitDispatch(Collections.frequency(old.eventTypes(), "sandbox.exec.started") + 2);
        assertThat(old.eventTypes()).doesNotContain("sandbox.exec.denied");
    }
}
