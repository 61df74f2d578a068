package dev.paddock.core.manifest;

import static dev.paddock.core.manifest.Manifests.CREATED;
import static dev.paddock.core.manifest.Manifests.EXPIRES;
import static dev.paddock.core.manifest.Manifests.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.core.Digest;
import dev.paddock.core.RefusedException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestTest {
    @Test
    void theHashIsOfWhatWasWrittenAndNotOfWhatItMeans() {
        Manifest plain = with("");

        assertThat(plain.hash()).isEqualTo(Digest.of(plain.signedBytes()));
        assertThat(plain.canonical()).startsWith("{\"createdAt\":\"2027-01-01T00:00:00Z\",\"environment\":");
        assertThat(with("'allowedTools': []").hash()).isNotEqualTo(plain.hash());
        assertThat(with("'networkPolicy': false").networkPolicy()).isEqualTo(NetworkMode.OFF);
        assertThat(with("'networkPolicy': false").canonical()).contains("\"networkPolicy\":false");
        assertThat(with("'createdAt': '2027-01-01T02:00:00+02:00'").createdAt()).isEqualTo(CREATED);
        assertThat(with("'createdAt': '2027-01-01T02:00:00+02:00'").canonical()).contains("+02:00");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'allowedOp': []                     | spec.manifest.allowedOp
            'runnerVersion': 1.10               | put it in quotes
            'allowedExecutables': [true]        | allowedExecutables[0] must be a string
            'image': 'runner:latest'            | by its digest
            'networkPolicy': true               | networkPolicy
            'sandboxModes': ['readonly']        | read-only
            'maxRuntimeMs': 0                   | maxRuntimeMs must be a whole number
            'maxOutputBytes': 9007199254740992  | maxOutputBytes must be a whole number
            'createdAt': '2027-01-01'           | a time is written like
            'expiresAt': '2027-01-01T00:00:00Z' | must be after createdAt
            'eventSchemaVersion': 'v2'          | must be v1
            'policyHash': null                  | policyHash is required
            """)
    void aBadFieldIsNamed(String change, String message) {
        assertThatThrownBy(() -> with(change))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({"PT8S, PT2S", "PT24H, PT6H", "PT48H, PT24H", "P4D, PT24H", "P40D, P10D"})
    void refreshStartsWithADayOrAQuarterLeft(Duration life, Duration left) {
        Manifest manifest = with("'expiresAt': '%s'".formatted(CREATED.plus(life)));

        assertThat(Duration.between(manifest.refreshAt(), manifest.expiresAt())).isEqualTo(left);
    }

    @Test
    void graceIsTheLongestRunUnlessItIsGiven() {
        assertThat(with("").graceEndsAt()).isEqualTo(EXPIRES.plusSeconds(60));
        assertThat(with("'graceMs': 0").graceEndsAt()).isEqualTo(EXPIRES);
    }

    @Test
    void aRenewalHasTheSameTermsAndLastsLonger() {
        String later = "'createdAt': '2027-02-01T00:00:00Z', 'expiresAt': '2027-03-01T00:00:00Z'";

        assertThat(with(later).renews(with(""))).isTrue();
        assertThat(with("").renews(with(later))).isFalse();
        assertThat(with("").renews(with(""))).isFalse();
        assertThat(with(later + ", 'allowedOps': ['exec_argv']").renews(with("")))
                .isFalse();
    }
}
