package dev.paddock.core.operation;

import static dev.paddock.core.operation.Examples.TOOLBOX;
import static dev.paddock.core.operation.Examples.manifest;
import static dev.paddock.core.operation.Examples.operation;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.manifest.Sandbox;
import dev.paddock.core.manifest.SandboxMode;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestCheckTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            read-only          | ''
            artifact-write     | outputs/a
            workspace-write    | outputs/a tmp/a/b logs/a
            danger-full-access | outputs/a tmp/a/b logs/a inputs/a outputs outputs2/a Outputs/a inputs/outputs/a
            """)
    void modeDecidesWhereAnArtifactMayBeWritten(String mode, String writable) {
        Stream<String> allowed = Stream.of(
                        "outputs/a tmp/a/b logs/a inputs/a outputs outputs2/a Outputs/a inputs/outputs/a".split(" "))
                .filter(path -> reason(
                                TOOLBOX,
                                mode,
                                "network-off",
                                operation("artifact_write", "{'path': '%s', 'content': ''}".formatted(path)))
                        .filter(Reason.PATH_NOT_WRITABLE::equals)
                        .isEmpty());

        assertThat(String.join(" ", allowed.toList())).isEqualTo(writable);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            read-only          | network-off        | 'argv': ['cat']                          |
            read-only          | network-off        | 'argv': ['/runtime/bin/cat']             |
            read-only          | network-off        | 'argv': ['./cat']                        | EXECUTABLE_NOT_ALLOWED
            read-only          | network-off        | 'argv': ['/runtime/bin/../bin/cat']      | EXECUTABLE_NOT_ALLOWED
            workspace-write    | network-off        | 'argv': ['cat a']                        | EXECUTABLE_NOT_ALLOWED
            danger-full-access | network-off        | 'argv': ['./cat']                        |
            danger-full-access | network-off        | 'argv': ['cat'], 'network': 'proxy-only' | NETWORK_NOT_ALLOWED
            read-only          | network-proxy-only | 'argv': ['cat'], 'network': 'proxy-only', 'tools': ['books'] |
            read-only          | network-proxy-only | 'argv': ['cat'], 'network': 'allowlist'  | NETWORK_NOT_ALLOWED
            read-only          | network-proxy-only | 'argv': ['cat'], 'network': 'proxy-only', 'tools': ['books', 'bank'] | TOOL_NOT_ALLOWED
            """)
    void commandIsHeldToTheManifestAndTheModes(String files, String network, String args, Reason expected) {
        assertThat(reason(TOOLBOX, files, network, operation("exec_argv", "{" + args + "}")))
                .isEqualTo(Optional.ofNullable(expected));
    }

    @Test
    void noModeAllowsAnOperationThatTheManifestLeavesOut() {
        Manifest listing = manifest("{'allowedOps': ['artifact_list']}");

        assertThat(reason(listing, "read-only", "network-off", operation("artifact_list", "{}")))
                .isEmpty();
        assertThat(reason(listing, "danger-full-access", "network-off", operation("artifact_read", "{'path': 'a'}")))
                .contains(Reason.OP_NOT_ALLOWED);
    }

    private static Optional<Reason> reason(Manifest manifest, String files, String network, Operation operation) {
        return new ManifestCheck(manifest, new Sandbox(SandboxMode.parse(files), SandboxMode.parse(network)))
                .refusal(operation)
                .map(Refusal::reason);
    }
}
