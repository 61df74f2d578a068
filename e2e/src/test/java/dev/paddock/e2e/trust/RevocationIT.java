package dev.paddock.e2e.trust;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.mayFail;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.trust.SigningIT.signers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Cosign;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.sigstore.TestKey;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Edits of an Org that take trust away, and those that move it without failing a run. */
@ClusterTest
class RevocationIT {
    private static Run sleeping(TestOrg org) {
        return org.run(mayFail(exec("sleep", "300")), exec("true")).awaitDispatch(1);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            manifest_revoked | revoked: {manifestHashes: [MANIFEST]}
            runner_revoked   | revoked: {runnerHashes: [IMAGE]}
            org_suspended    | suspend: true
            """)
    void oneEditEndsRunsAndWarmPodsAndStartsNoMore(String reason, String edit, TestOrg org) {
        org.apply();
        Manifest manifest = org.toolbox().sign();
        manifest.object().withObject("/spec/pool").put("size", 1);
        manifest.apply();
        Run run = sleeping(org);

        org.set(edit.replace("MANIFEST", manifest.hash()).replace("IMAGE", Manifest.toolboxHash()))
                .apply();

        run.await("Failed", reason);
        assertThat(run.eventTypes("op-2")).doesNotContain("sandbox.exec.started");
        org.run(exec("true")).await("Rejected", reason);
        org.awaitNoPods();
    }

    @Test
    void removingASignerEndsOnlyTheRunsThatItSigned(TestOrg org) {
        TestKey key = TestKey.ecdsa();
        var next = Map.of("name", "next", "publicKey", key.publicPem());
        org.set(signers(Map.of("name", "release", "publicKey", Cosign.TRUSTED.publicKey()), next))
                .withToolbox();
        Run old = sleeping(org);
        Manifest changed = org.toolbox().set("runnerVersion: next");
        String signed = Cosign.canonical(changed.object().at("/spec/manifest"));
        changed.signature(key.signBase64(signed.getBytes(StandardCharsets.UTF_8)));
        assertThat(changed.apply().awaitReady().at("/status/signedBy").asText()).isEqualTo("next");
        Run current = sleeping(org);
        old.await("Running", "");

        org.set(signers(next)).apply();

        old.await("Failed", "signature_invalid");
        org.run(exec("true")).awaitSuccess();
        current.await("Running", "");
    }

    @Test
    void anAcceptedPolicyHashBridgesAChangeUntilItsTime(TestOrg org) {
        String before = org.withToolbox().policyHash();
        Resource manifest = org.resource(Resource.PADDOCK, "RunnerManifest", "toolbox");
        String accepted = "acceptedPolicyHashes: [{hash: '%s', until: '%s'}]";

        org.set("policy: {rules: [{name: no-lists, when: 'op == \"artifact_list\"', effect: Deny}]}")
                .set(accepted.formatted(before, Instant.now().plusSeconds(3600)))
                .apply()
                .awaitReady();

        Run run = org.run(exec("true"), op("artifact_list", "path: outputs")).awaitEnd();
        assertThat(run.outcomes()).containsExactly("ok", "policy_denied");
        org.set(accepted.formatted(before, Instant.now().plusSeconds(2))).apply();
        assertThat(manifest.awaitNotReady().path("reason").asText()).isEqualTo("PolicyHashStale");
        org.run(exec("true")).await("Rejected", "policy_hash_stale");
        assertThat(Release.verifications(manifest))
                .as("after two runs, with the same signers")
                .isEqualTo(1);
    }
}
