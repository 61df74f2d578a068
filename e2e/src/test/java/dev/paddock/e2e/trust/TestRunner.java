package dev.paddock.e2e.trust;

import static dev.paddock.e2e.harness.Json.yaml;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import io.fabric8.kubernetes.client.LocalPortForward;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** Speaks the runner channel in place of a pod's shell, with what that pod was given, through a port-forward. */
final class TestRunner implements AutoCloseable {
    private static final byte MESSAGE = 1;
    private static final int RUNNER_PORT = 7443;

    private final JsonNode pod;
    private final LocalPortForward forward;
    private final SSLSocket socket;

    TestRunner(JsonNode pod) throws IOException, GeneralSecurityException {
        this.pod = pod;
        forward = Kube.client()
                .pods()
                .inNamespace(Release.NAMESPACE)
                .withName(Release.operatorPod().at("/metadata/name").asText())
                .portForward(RUNNER_PORT, InetAddress.getLoopbackAddress(), 0);
        socket = (SSLSocket) trusting(variable(pod, "PADDOCK_GATEWAY_CA"))
                .getSocketFactory()
                .createSocket(forward.getLocalAddress(), forward.getLocalPort());
        var parameters = socket.getSSLParameters();
        parameters.setServerNames(List.of(new SNIHostName(variable(pod, "PADDOCK_GATEWAY_NAME"))));
        socket.setSSLParameters(parameters);
        socket.setSoTimeout(120_000);
    }

    static String variable(JsonNode pod, String name) {
        return Json.where(pod.at("/spec/containers/0/env"), "name", name)
                .getFirst()
                .path("value")
                .asText();
    }

    /** A token bound to the pod, as the kubelet asks for one. */
    static String token(JsonNode pod, String audience) {
        var account = new Resource(
                "v1",
                "ServiceAccount",
                Resource.of(pod).namespace(),
                pod.at("/spec/serviceAccountName").asText());
        JsonNode request = yaml("""
                apiVersion: authentication.k8s.io/v1
                kind: TokenRequest
                spec: {audiences: [%s], boundObjectRef: {apiVersion: v1, kind: Pod, name: %s, uid: %s}}
                """.formatted(audience, pod.at("/metadata/name"), pod.at("/metadata/uid")));
        return Kube.post(account.collection() + "/" + account.name() + "/token", request)
                .at("/status/token")
                .asText();
    }

    JsonNode hello(String token) throws IOException {
        return ask(yaml("{type: hello, protocol: 1}").put("token", token));
    }

    /** Says hello with the pod's own token, and gives the report that an honest shell would then send. */
    ObjectNode honestReport() throws IOException {
        return honestReport(token(pod, "paddock-runner"));
    }

    ObjectNode honestReport(String token) throws IOException {
        JsonNode answer = hello(token);
        assertThat(answer.path("type").asText()).as("%s", answer).isEqualTo("manifest");
        String text = answer.path("manifest").asText();
        JsonNode manifest = Json.parse(text);
        ObjectNode report = yaml("{type: report, buildId: test, landlockAbi: 6, canaryConnected: false}")
                .put("runnerHash", variable(pod, "PADDOCK_RUNNER_HASH"))
                .put("manifestHash", Hashes.of(text))
                .put("bootedAtMs", System.currentTimeMillis());
        for (String field : List.of("policyHash", "runnerVersion", "environment", "sandboxModes")) {
            report.set(field, manifest.get(field));
        }
        return report.set("operations", manifest.get("allowedOps"));
    }

    JsonNode ask(JsonNode message) throws IOException {
        byte[] payload = message.toString().getBytes(UTF_8);
        var frame = ByteBuffer.allocate(9 + payload.length)
                .putInt(payload.length)
                .put(MESSAGE)
                .putInt(0);
        socket.getOutputStream().write(frame.put(payload).array());
        return next();
    }

    /** The gateway's next message. */
    JsonNode next() throws IOException {
        var in = new DataInputStream(socket.getInputStream());
        int length = in.readInt();
        assertThat(in.readByte()).isEqualTo(MESSAGE);
        in.skipNBytes(4);
        return Json.parse(new String(in.readNBytes(length), UTF_8));
    }

    private static SSLContext trusting(String authority) throws GeneralSecurityException, IOException {
        var store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        var der = new ByteArrayInputStream(Base64.getDecoder().decode(authority));
        store.setCertificateEntry(
                "gateway", CertificateFactory.getInstance("X.509").generateCertificate(der));
        var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        var context = SSLContext.getInstance("TLSv1.3");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    @Override
    public void close() throws IOException {
        try (forward) {
            socket.close();
        }
    }
}
