package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Operations;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** From the first connection to a run that is ready. */
class RegistrationTest extends InAPod {

    @Test
    void shellReportsWhatItLoaded() {
        assertThat(hello()).isEqualTo(yaml("{type: hello, protocol: 1}").put("token", Pod.TOKEN));
        channel.say(offer.put("manifest", manifest.toString()).put("aFieldOfALaterRelease", 1));

        ObjectNode report = (ObjectNode) channel.expect("report");

        assertThat(report.remove("landlockAbi").asInt()).isBetween(2, abi);
        assertThat(Instant.ofEpochMilli(report.remove("bootedAtMs").asLong()))
                .isBetween(Instant.now().minusSeconds(120), Instant.now());
        assertThat(report).isEqualTo(yaml("""
                type: report
                runnerHash: %s
                manifestHash: %s
                policyHash: sha256:p
                runnerVersion: "1.10"
                environment: development
                operations: %s
                sandboxModes: %s
                buildId: build-1
                canaryConnected: false
                """.formatted(
                        Hashes.of("image"),
                        Hashes.of(manifest.toString()),
                        manifest.get("allowedOps"),
                        manifest.get("sandboxModes"))));

        channel.say("{type: rejected, reason: manifest_expired, message: \"sign \\e anew\"}");
        assertThat(pod.exitCode()).isEqualTo(1);
        assertThat(pod.log()).contains("manifest_expired: sign ? anew");
    }

    @Test
    void canaryIsDialledAnewForEachProbe() throws IOException {
        var canary = closeAfter(new ServerSocket(0, 8, InetAddress.getLoopbackAddress()));
        environment.put("PADDOCK_CANARY", "127.0.0.1:" + canary.getLocalPort());
        assertThat(report().get("canaryConnected").asBoolean()).isTrue();

        canary.close();
        channel.say("{type: probe, waitMs: 10}");

        assertThat(channel.expect("report").get("canaryConnected").asBoolean()).isFalse();
    }

    @Test
    void gatewayOfAnotherAuthorityOrNameNeverSeesTheToken() throws Exception {
        String otherAuthority = closeAfter(new Gateway()).environment().get("PADDOCK_GATEWAY_CA");
        for (var change : Map.of("PADDOCK_GATEWAY_CA", otherAuthority, "PADDOCK_GATEWAY_NAME", "other.test")
                .entrySet()) {
            gateway = closeAfter(new Gateway());
            environment = gateway.environment();
            environment.put(change.getKey(), change.getValue());
            startPod();

            closeAfter(gateway.accept()).expectEnd();

            eventually("the cause").until(() -> pod.log().contains("Certificate"));
            pod.close();
        }
    }

    @Test
    void manifestBeyondTheProfileIsRefused() {
        manifest.withArrayProperty("allowedExecutables").add("curl");

        assertThat(report().get("refusal").toString()).contains("manifest_exceeds_runner", "curl");
    }

    @Test
    void missingPathIsSandboxUnavailableAndRunsNothing() {
        profile.withArray("/executables/python/read").add("/opt/gone");

        assertThat(report().get("refusal").toString()).contains("sandbox_unavailable", "/opt/gone");

        channel.say("{type: registered, secret: all-the-same}");
        claim("");
        assertThat(start().at("/refusal/reason").asText()).isEqualTo("sandbox_unavailable");
        dispatch(Operations.python(""));
        channel.expectEnd();
    }

    @Test
    void inputsArriveExactlyAndOnlyWhereTheyMay() throws IOException {
        byte[] bytes = new byte[200_000];
        new Random(1).nextBytes(bytes);
        register();

        for (var bad : Map.of("../a", "path_outside_workspace", "outputs/a", "invalid_request")
                .entrySet()) {
            claim("workspace-write");
            channel.say("{type: input, path: %s, size: 1}".formatted(bad.getKey()));
            channel.sendContent(new byte[1]);
            assertThat(start().at("/refusal/reason").asText()).isEqualTo(bad.getValue());
        }
        claim("workspace-write");
        channel.say("{type: input, path: inputs/a, size: 200000}");
        channel.sendContent(new byte[10]);
        assertThat(reconnect().get("ready").asBoolean()).isFalse();
        claim("workspace-write");
        channel.say("{type: input, path: inputs/a, size: 200000}");
        channel.sendContent(bytes);
        assertThat(start().get("refusal")).isNull();

        assertThat(deliver(Operations.op("artifact_read", "path: inputs/a"))
                        .outputs()
                        .get("content"))
                .isEqualTo(bytes);
        assertThat(workspace.resolve("inputs").toFile().list()).containsExactly("a");
        assertThat(python("open('inputs/a', 'w')").get("stderr").asText()).contains("PermissionError");
    }

    @Test
    void refreshIsAskedForLessAndLessOftenUntilItComes() {
        offer.put("refreshInMs", 0);
        register();
        claim("");
        long began = System.nanoTime();
        assertThat(start().get("refresh").asBoolean()).isTrue();

        // Only lower bounds: a slow machine can't break them.
        for (int seconds : abi == 2 ? List.of(1) : List.of(1, 3)) {
            eventually("the next request").until(this::asksForRefresh);
            assertThat(Duration.ofNanos(System.nanoTime() - began))
                    .isGreaterThan(Duration.ofSeconds(seconds).minusMillis(5));
        }

        channel.say(offer);
        assertThat(asksForRefresh()).as("the backoff is reset").isTrue();
        channel.say(offer.put("refreshInMs", 3_600_000));
        assertThat(asksForRefresh()).isFalse();
    }

    private boolean asksForRefresh() {
        return deliver(Operations.op("artifact_list", ""))
                .message()
                .get("refresh")
                .asBoolean();
    }
}
