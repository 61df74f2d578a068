package dev.paddock.e2e.shell;

import static dev.paddock.e2e.shell.Results.denied;
import static dev.paddock.e2e.shell.Results.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Who may write where, in each mode. */
class ModesTest extends OnEachKernel {

    private static final List<String> PLACES = List.of("outputs", "tmp", "logs", "inputs", ".", "..");

    @Test
    void readOnly() {
        assertWrites(shell("", "--mode", "read-only"), List.of("logs"), List.of());
    }

    @Test
    void artifactWrite() {
        assertWrites(shell("", "--mode", "artifact-write"), List.of("logs"), List.of("outputs"));
    }

    @Test
    void workspaceWrite() {
        assertWrites(shell(), PLACES.subList(0, 3), PLACES.subList(0, 3));
    }

    @Test
    void dangerFullAccessWritesAndRunsAnythingButIsNeverSilent() {
        Shell shell = shell("", "--mode", "danger-full-access");

        assertWrites(shell, PLACES, PLACES.subList(0, 5));
        assertThat(stdout(shell.exec("sh", "-c", "echo any"))).isEqualTo("any\n");
        assertGuarded(shell, "import socket; socket.socket()");
        assertThat(shell.log()).contains("danger-full-access");
    }

    @Test
    void unnamedModeIsTheStrictestListed() {
        assertWrites(shell("sandboxModes: [workspace-write, artifact-write]"), List.of("logs"), List.of("outputs"));
        assertWrites(shell("sandboxModes: []"), List.of("logs"), List.of());
    }

    @Test
    void modeThatTheManifestDoesNotAllowStartsNoShell() {
        for (Shell shell : List.of(
                shell("sandboxModes: [read-only]", "--mode", "workspace-write"),
                shell("environment: production", "--mode", "danger-full-access"),
                shell("", "--mode", "read-only", "--mode", "workspace-write"),
                shell("", "--mode", "workspace_write"))) {
            assertThat(shell.exit()).isEqualTo(2);
            assertThat(shell.log()).contains("sandbox_mode_not_allowed");
        }
    }

    @Test
    void networkProxyOnlyNeedsAGatewayAndStaysWithinTheManifest() {
        Shell shell = shell("", "--mode", "network-proxy-only");

        assertThat(denied(shell.python("", "network: allowlist"), "network_not_allowed"))
                .contains("networkPolicy");
        assertThat(denied(shell.python("", "network: proxy-only"), "network_not_allowed"))
                .contains("gateway");
        assertGuarded(shell, "import socket; socket.socket()");
    }

    private static void assertWrites(Shell shell, List<String> byChildren, List<String> byArtifactWrite) {
        assertThat(PLACES)
                .filteredOn(place -> isOk(shell.python("open('%s/child', 'w')".formatted(place))))
                .isEqualTo(byChildren);
        assertThat(PLACES)
                .filteredOn(place -> isOk(shell.op("artifact_write", "{path: %s/a, content: a}".formatted(place))))
                .isEqualTo(byArtifactWrite);
    }

    private static boolean isOk(JsonNode result) {
        return result.get("status").asText().equals("ok");
    }
}
