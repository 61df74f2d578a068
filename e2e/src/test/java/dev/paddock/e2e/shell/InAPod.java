package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.harness.Unchecked;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.Signature;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;

/** For tests that play the gateway to a shell in a {@link Pod}. */
abstract class InAPod extends OnEachKernel {

    static final String RUN = "run-1";

    Gateway gateway;
    Pod pod;
    Channel channel;
    int sequence;

    /** What {@link #hello} and {@link #report} use. A test may change them first. */
    Map<String, String> environment;

    ObjectNode profile;
    ObjectNode manifest;
    ObjectNode offer;

    @BeforeEach
    void listen() throws Exception {
        gateway = closeAfter(new Gateway());
        environment = gateway.environment();
        profile = Pod.profile();
        manifest = Shell.manifest("{allowedExecutables: [python], policyHash: 'sha256:p', runnerVersion: '1.10'}");
        offer = yaml("{type: manifest, refreshInMs: 3600000, limits: {workspaceBytes: 100000000, processes: 128}}");
        workspace = folder.resolve("pod/workspace");
    }

    void startPod() {
        pod = closeAfter(Unchecked.call(() -> new Pod(folder, profile, environment, abi)));
    }

    /** The next connection's first message. */
    JsonNode accept(String type) {
        channel = closeAfter(gateway.accept());
        return channel.expect(type);
    }

    JsonNode hello() {
        startPod();
        return accept("hello");
    }

    JsonNode report() {
        hello();
        channel.say(offer.put("manifest", manifest.toString()));
        return channel.expect("report");
    }

    void register() {
        assertThat(report().get("refusal")).isNull();
        channel.say("{type: registered, secret: kept-in-memory}");
    }

    void claim(String modes) {
        channel.say("{type: claim, runId: %s, sandboxModes: [%s]}".formatted(RUN, modes));
    }

    JsonNode start() {
        channel.say("type: start");
        return channel.expect("ready");
    }

    /** All that comes before the first operation. */
    void ready(String modes) {
        register();
        claim(modes);
        assertThat(start().get("refusal")).isNull();
    }

    /** Breaks the connection, and returns the shell's {@code resume}. */
    JsonNode reconnect() throws IOException {
        channel.close();
        JsonNode resume = accept("resume");
        channel.say("type: resumed");
        return resume;
    }

    /** The payload of an operation frame. */
    static byte[] capability(PrivateKey key, String run, int sequence, JsonNode envelope) {
        return Unchecked.call(() -> {
            byte[] bytes = envelope.toString().getBytes(UTF_8);
            var signer = Signature.getInstance("Ed25519");
            signer.initSign(key);
            signer.update(("paddock-capability-v1\0" + run + "\0").getBytes(UTF_8));
            signer.update(ByteBuffer.allocate(4).putInt(sequence).array());
            signer.update(MessageDigest.getInstance("SHA-256").digest(bytes));
            return ByteBuffer.allocate(64 + bytes.length)
                    .put(signer.sign())
                    .put(bytes)
                    .array();
        });
    }

    void dispatch(JsonNode envelope) {
        sequence++;
        channel.send(Channel.OPERATION, sequence, capability(gateway.capabilityKey(), RUN, sequence, envelope));
    }

    Channel.Delivery deliver(JsonNode envelope) {
        dispatch(envelope);
        return channel.delivery();
    }

    JsonNode perform(JsonNode envelope) {
        return deliver(envelope).result();
    }

    JsonNode python(String code) {
        return perform(Operations.python(code));
    }

    void awaitFile(String path) {
        eventually(path).until(() -> Files.exists(workspace.resolve(path)));
    }
}
