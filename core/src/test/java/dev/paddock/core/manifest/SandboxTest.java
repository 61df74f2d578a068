package dev.paddock.core.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.core.Json;
import dev.paddock.core.RefusedException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SandboxTest {
    private static List<SandboxMode> modes(String names) {
        return names == null
                ? List.of()
                : Stream.of(names.split(" ")).map(SandboxMode::parse).toList();
    }

    private static Sandbox choose(String listed, String named) {
        return Sandbox.choose(
                modes(named), Manifests.with("'sandboxModes': " + Json.MAPPER.valueToTree(modes(listed))));
    }

    @ParameterizedTest
    @CsvSource({
        ", , read-only network-off",
        "workspace-write artifact-write network-proxy-only, , artifact-write network-proxy-only",
        "read-only workspace-write network-proxy-only network-off, workspace-write, workspace-write network-off",
        "read-only network-proxy-only network-off, network-proxy-only network-proxy-only, read-only network-proxy-only"
    })
    void aKindThatIsNotNamedGetsTheStrictestListed(String listed, String named, String chosen) {
        assertThat(String.join(" ", choose(listed, named).names())).isEqualTo(chosen);
    }

    @ParameterizedTest
    @CsvSource({
        "read-only, workspace-write, does not list the mode workspace-write",
        "read-only workspace-write, read-only workspace-write, exclude each other"
    })
    void anUnlistedModeOrTwoOfAKindAreRefused(String listed, String named, String message) {
        assertThatThrownBy(() -> choose(listed, named))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(message);
    }
}
