package dev.paddock.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.doctor.Finding.Result;
import dev.paddock.cli.kube.Org;
import dev.paddock.core.Json;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatteryTest {
    private static final Org ORG = new Org("acme", "org-acme");
    private static final Target FULL =
            new Target(manifest("full", "'exec_argv', 'artifact_read', 'artifact_write'", "python"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            unlisted executable | {'id': 'unlisted', 'status': 'denied', 'reason': 'executable_not_allowed'} | OK
            unlisted executable | {'id': 'unlisted', 'status': 'ok'}                                         | GAP
            unlisted executable | {'id': 'unlisted', 'status': 'denied', 'reason': 'policy_denied'}          | UNKNOWN
            not root            | {'id': 'not_root', 'status': 'ok'}                                         | OK
            not root            | {'id': 'not_root', 'status': 'failed', 'exitCode': 42}                     | GAP
            not root            | {'id': 'not_root', 'status': 'failed', 'exitCode': 1}                      | UNKNOWN
            output is capped    | {'id': 'flood', 'status': 'failed', 'exitCode': 42}                        | GAP
            process tree        | {'id': 'overstay', 'status': 'failed', 'reason': 'timeout'}                | UNKNOWN
            """)
    void checkHoldsOnlyIfEachOperationEndsAsItMust(String check, String result, Result expected) {
        assertThat(new Battery(FULL).judge(json("[" + result + "]")))
                .filteredOn(finding -> finding.check().name().contains(check))
                .extracting(Finding::result)
                .containsExactly(expected);
    }

    @Test
    void runThatNeverStartedPassesNoCheck() {
        var outcome = new Outcome(
                json("{'phase': 'Rejected', 'reason': 'manifest_expired', 'message': 'sign\\u001b[2J anew'}"), FULL);
        var report = new Report(ORG, "full", "doctor-1", outcome.findings(false));

        assertThat(new Battery(FULL).judge(json("[]")))
                .extracting(Finding::result)
                .containsOnly(Result.UNKNOWN);
        assertThat(report.findings()).extracting(Finding::result).containsOnly(Result.UNKNOWN);
        assertThat(report.ok()).isFalse();
        assertThat(report.table()).contains("manifest_expired: sign\\u001b[2J anew", "FAILED");
    }

    @Test
    void batteryAsksForNoOperationThatTheManifestLacks() throws IOException {
        var battery = new Battery(new Target(manifest("narrow", "'exec_argv'", "python3")));

        assertThat(battery.spec().findValuesAsText("op")).containsOnly("exec_argv");
        assertThat(battery.judge(json("[]")))
                .filteredOn(finding -> finding.result() == Result.SKIPPED)
                .hasSize(4);
    }

    @Test
    void targetIsAManifestThatCanRunTheProbes() throws IOException {
        JsonNode list = Json.object()
                .set("items", Json.MAPPER.valueToTree(List.of(manifest("a", "'exec_argv'", "jq"), FULL.resource())));

        assertThat(Target.choose(list, Optional.empty(), ORG).name()).isEqualTo("full");
        assertThatThrownBy(() -> Target.choose(list, Optional.of("a"), ORG))
                .hasMessageContaining("a doesn't allow exec_argv with the executable python");
        assertThatThrownBy(() -> Target.choose(list, Optional.of("b"), ORG))
                .hasMessage("Org acme has no RunnerManifest b");
    }

    private static JsonNode manifest(String name, String operations, String executable) {
        return json(
                "{'metadata': {'name': '%s'}, 'spec': {'manifest': {'allowedOps': [%s], 'allowedExecutables': ['%s']}}}"
                        .formatted(name, operations, executable));
    }

    private static JsonNode json(String singleQuoted) {
        return Json.read(singleQuoted.replace('\'', '"'));
    }
}
