package dev.paddock.core.manifest;

import static dev.paddock.core.manifest.Manifests.CREATED;
import static dev.paddock.core.manifest.Manifests.EXPIRES;
import static dev.paddock.core.manifest.Manifests.IMAGE;
import static dev.paddock.core.manifest.Manifests.POLICY;
import static dev.paddock.core.manifest.Manifests.with;
import static dev.paddock.core.manifest.Revoked.NOTHING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.core.Digest;
import dev.paddock.core.Refusal;
import dev.paddock.core.signature.Verdict;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GateTest {
    private static final Verdict SIGNED = new Verdict.Verified("release");
    private static final OrgTrust ACME = new OrgTrust("acme", "production", false, NOTHING, POLICY, Map.of());
    private static final Instant NOW = CREATED.plusSeconds(3600);

    private static Gate gate(String changes, OrgTrust org) {
        return new Gate(with(changes), SIGNED, "toolbox", org, NOTHING);
    }

    private static String reason(Optional<Refusal> refusal) {
        return refusal.map(found -> found.reason().toString()).orElse("none");
    }

    private static String forNewRuns(Gate gate, Instant now) {
        return reason(gate.forNewRuns(Instant.MIN, now));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'runnerVersion': '2'                   | none
            'org': 'other'                         | org_mismatch
            'name': 'other'                        | name_mismatch
            'environment': 'staging'               | environment_mismatch
            'networkPolicy': 'full'                | sandbox_mode_not_allowed
            'sandboxModes': ['danger-full-access'] | sandbox_mode_not_allowed
            'allowedExecutables': ['jq', 'bash']   | sandbox_mode_not_allowed
            """)
    void aManifestMustFitItsOrg(String change, String reason) {
        assertThat(forNewRuns(gate(change, ACME), NOW)).isEqualTo(reason);
    }

    @Test
    void aDevelopmentOrgMayUseHazards() {
        var lab = new OrgTrust("acme", "development", false, NOTHING, POLICY, Map.of());

        assertThat(forNewRuns(gate("'environment': 'development', 'networkPolicy': 'full'", lab), NOW))
                .isEqualTo("none");
    }

    @Test
    void validityIncludesItsStartAndExcludesItsEnd() {
        Gate gate = gate("", ACME);

        assertThat(forNewRuns(gate, CREATED.minusNanos(1))).isEqualTo("manifest_not_yet_valid");
        assertThat(forNewRuns(gate, CREATED)).isEqualTo("none");
        assertThat(forNewRuns(gate, EXPIRES.minusNanos(1))).isEqualTo("none");
        assertThat(forNewRuns(gate, EXPIRES)).isEqualTo("manifest_expired");
    }

    @Test
    void anOlderManifestThanTheNewestAcceptedIsStale() {
        assertThat(reason(gate("", ACME).forNewRuns(CREATED, NOW))).isEqualTo("none");
        assertThat(reason(gate("", ACME).forNewRuns(CREATED.plusMillis(1), NOW)))
                .isEqualTo("manifest_hash_stale");
    }

    @Test
    void anEarlierPolicyCountsUntilItsTimeAndEndsNoRun() {
        Digest next = Digest.of(new byte[] {2});
        Gate accepted = gate("", new OrgTrust("acme", "production", false, NOTHING, next, Map.of(POLICY, NOW)));
        Gate stale = gate("", new OrgTrust("acme", "production", false, NOTHING, next, Map.of()));

        assertThat(forNewRuns(accepted, NOW.minusNanos(1))).isEqualTo("none");
        assertThat(accepted.nextChange(CREATED)).contains(NOW);
        assertThat(forNewRuns(accepted, NOW)).isEqualTo("policy_hash_stale");
        assertThat(forNewRuns(stale, CREATED)).isEqualTo("policy_hash_stale");
        assertThat(stale.forRunsInFlight()).isEmpty();
    }

    @Test
    void lostTrustEndsRunsInFlightAndStartsNone() {
        Manifest manifest = with("");
        var byHash = new Revoked(Set.of(manifest.hash()), Set.of());
        var byImage = new Revoked(Set.of(), Set.of(IMAGE));

        assertEnds(new Gate(manifest, new Verdict.Refused("no"), "toolbox", ACME, NOTHING), "signature_invalid");
        assertEnds(gate("", new OrgTrust("acme", "production", true, NOTHING, POLICY, Map.of())), "org_suspended");
        Map.of(byHash, "manifest_revoked", byImage, "runner_revoked").forEach((revoked, reason) -> {
            assertEnds(gate("", new OrgTrust("acme", "production", false, revoked, POLICY, Map.of())), reason);
            assertEnds(new Gate(manifest, SIGNED, "toolbox", ACME, revoked), reason);
        });
    }

    private static void assertEnds(Gate gate, String reason) {
        assertThat(reason(gate.forRunsInFlight())).isEqualTo(reason);
        assertThat(forNewRuns(gate, NOW)).isEqualTo(reason);
    }

    @Test
    void theGateWakesAtTheStartTheRefreshWindowAndTheEnd() {
        Gate gate = gate("", ACME);
        Instant refresh = gate.manifest().refreshAt();

        assertThat(gate.nextChange(CREATED.minusSeconds(1))).contains(CREATED);
        assertThat(gate.nextChange(CREATED)).contains(refresh);
        assertThat(gate.nextChange(refresh)).contains(EXPIRES);
        assertThat(gate.nextChange(EXPIRES)).isEmpty();
    }
}
