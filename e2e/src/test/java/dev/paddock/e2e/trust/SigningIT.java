package dev.paddock.e2e.trust;

import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Cosign;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.sigstore.TestKey;
import dev.paddock.sigstore.TestSigstore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What {@code paddock manifest sign} writes, with the real cosign, is what the operator verifies. */
@ClusterTest
class SigningIT {
    /** A manifest with each thing that YAML tools read in different ways. */
    private static Path write(Path file, TestOrg org, String name) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.writeString(file, """
            apiVersion: paddock.dev/v1alpha1
            kind: RunnerManifest
            metadata: {name: %1$s, namespace: org-%2$s}
            spec:
              manifest:
                runnerVersion: 1.10 # not 1.1
                name: %1$s
                org: %2$s
                image: %3$s
                environment: production
                eventSchemaVersion: v1
                allowedOps:
                - exec_argv
                allowedExecutables: [true, echo]
                allowedTools: []
                allowedDomains:
                sandboxModes: [workspace-write]
                networkPolicy: off
                maxRuntimeMs: 3e5
                maxOutputBytes: 10_000_000_000
                createdAt: 2025-01-01T02:00:00.50+02:00
                expiresAt: 2125-01-01 00:00:00Z
            """.formatted(name, org.name(), Manifest.toolboxImage()));
    }

    /** Signs, and gives each manifest's report. Whatever cosign sent beyond loopback would come to the proxy. */
    private static List<JsonNode> sign(Path path, TestOrg org, String variable, List<String> options)
            throws IOException {
        Path orgFile = Files.writeString(
                Env.scratch().resolve("org.json"), org.object().toString());
        try (var proxy = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            String address = "HTTPS_PROXY=http://127.0.0.1:" + proxy.socket().getLocalPort();
            var words = new ArrayList<>(List.of("env", address, "NO_PROXY=localhost", variable));
            words.addAll(List.of("paddock", "manifest", "sign", path.toString(), "--org-file=" + orgFile, "-o=json"));
            words.addAll(options);
            String printed = Command.run("", words).succeeded();
            proxy.configureBlocking(false);
            assertThat(proxy.accept()).as("a connection to another host").isNull();
            return printed.lines().map(Json::parse).toList();
        }
    }

    private static void assertAccepted(TestOrg org, JsonNode report, String signer) {
        JsonNode status = org.resource(
                        Resource.PADDOCK, "RunnerManifest", report.path("name").asText())
                .awaitReady()
                .path("status");
        assertThat(status.path("manifestHash")).isEqualTo(report.path("manifestHash"));
        assertThat(status.path("signedBy").asText()).isEqualTo(signer);
    }

    @Test
    void aFileAsTypedVerifiesAfterKubectlHelmAndKustomize(TestOrg org) throws IOException {
        org.set("policy: {redactPatterns: ['<é&>'], rules: []}").apply();
        Path folder = Env.scratch();
        Path client = write(folder.resolve("client.yaml"), org, "client");
        Path server = write(folder.resolve("server.yaml"), org, "server");
        Path base =
                write(folder.resolve("base/manifest.yaml"), org, "kustomize").getParent();
        Files.writeString(
                base.resolve("kustomization.yaml"), "{resources: [manifest.yaml], labels: [{pairs: {a: b}}]}");
        Path chart = write(folder.resolve("chart/files/manifest.yaml"), org, "values")
                .resolve("../..")
                .normalize();
        write(chart.resolve("templates/manifest.yaml"), org, "template");
        Files.writeString(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: manifests, version: 1.0.0}");
        Files.writeString(
                chart.resolve("templates/values.yaml"), "{{ .Files.Get \"files/manifest.yaml\" | fromYaml | toYaml }}");

        List<JsonNode> reports = sign(folder, org, "LC_ALL=C", List.of("--key=" + Cosign.TRUSTED.privateKeyFile()));
        kubectl("apply", "-f", client.toString()).succeeded();
        kubectl("apply", "--server-side", "-f", server.toString()).succeeded();
        kubectl("apply", "-k", base.toString()).succeeded();
        Command.run("helm", "install", "manifests", chart.toString(), "--namespace", org.namespace())
                .succeeded();

        assertThat(reports).hasSize(5).allSatisfy(report -> assertAccepted(org, report, "release"));
        assertThat(Command.run("paddock", "manifest", "verify", client.toString())
                        .succeeded())
                .contains("signed by release");
    }

    @Test
    void aKeylessSignatureRunsUntilTheSubjectNoLongerMatches(TestOrg org) throws IOException {
        try (var sigstore = new SigstoreServer()) {
            org.set(signers(keyless("ci", "https://ci\\.example\\.com/acme/.*", sigstore.trustedRoot())))
                    .apply();
            Path file = write(Env.scratch().resolve("toolbox.yaml"), org, "toolbox");
            var options = new ArrayList<>(sigstore.options());
            options.add("--keyless");

            JsonNode report = sign(file, org, "LC_ALL=C", options).getFirst();
            kubectl("apply", "-f", file.toString()).succeeded();

            assertAccepted(org, report, "ci");
            org.run(exec("true")).awaitSuccess();
            org.set(signers(keyless("ci", "https://ci\\.example\\.com/acme", sigstore.trustedRoot())))
                    .apply();
            assertThat(org.resource(Resource.PADDOCK, "RunnerManifest", "toolbox")
                            .awaitNotReady()
                            .path("message")
                            .asText())
                    .contains("another identity", SigstoreServer.SUBJECT);
        }
    }

    @Test
    void anRsaKeySignsWithCosign2AndAsAReference(TestOrg org) throws IOException {
        TestKey rsa = TestKey.of("RSA", 2048, "SHA256withRSA");
        Path folder = Env.scratch();
        Path pem = Files.writeString(
                folder.resolve("rsa.pem"),
                TestKey.pem("PRIVATE KEY", rsa.pair().getPrivate().getEncoded()));
        Command.run("cosign", "import-key-pair", "--key=" + pem, "--output-key-prefix=" + folder.resolve("rsa"))
                .succeeded();
        Files.createSymbolicLink(folder.resolve("cosign"), Path.of(Env.get("PADDOCK_COSIGN2")));
        org.set(signers(Map.of("name", "rsa", "publicKey", rsa.publicPem()))).apply();
        Path old = write(folder.resolve("old.yaml"), org, "old");
        Path current = write(folder.resolve("current.yaml"), org, "current");

        var reports = new ArrayList<>(sign(
                old, org, "PATH=" + folder + ":" + Env.get("PATH"), List.of("--key=" + folder.resolve("rsa.key"))));
        reports.addAll(
                sign(current, org, "KEY=" + Files.readString(folder.resolve("rsa.key")), List.of("--key=env://KEY")));
        kubectl("apply", "-f", old.toString(), "-f", current.toString()).succeeded();

        assertThat(old).content().contains("base64Signature");
        assertThat(reports).hasSize(2).allSatisfy(report -> assertAccepted(org, report, "rsa"));
    }

    @Test
    void aMalformedKeyRootOrBundleIsNamedAndOtherSignersWork(TestOrg org) throws IOException {
        var sigstore = new TestSigstore();
        org.set(signers(
                Map.of("name", "cut-key", "publicKey", TestKey.pem("PUBLIC KEY", new byte[] {48, 3, 1})),
                keyless("cut-root", ".*", sigstore.trustedRoot().substring(0, 100)),
                keyless("ci", ".*@example\\.com", sigstore.trustedRoot())));
        Manifest good = org.toolbox();
        String bundle = sigstore.sign(
                        Cosign.canonical(good.object().at("/spec/manifest")).getBytes(UTF_8), "ci@example.com")
                .toString();

        JsonNode condition = Resource.condition(org.apply().awaitReady(), "SignersValid");

        assertThat(condition.path("reason").asText()).isEqualTo("SignerInvalid");
        assertThat(condition.path("message").asText()).contains("cut-key", "public key", "cut-root", "trusted root");
        assertThat(good.signature(bundle)
                        .apply()
                        .awaitReady()
                        .at("/status/signedBy")
                        .asText())
                .isEqualTo("ci");
        assertThat(org.manifest("cut")
                        .signature(bundle.substring(0, 300))
                        .apply()
                        .awaitNotReady()
                        .path("message")
                        .asText())
                .contains("bundle is not JSON");
    }

    private static Map<String, Object> keyless(String name, String pattern, String trustedRoot) {
        return Map.of(
                "name",
                name,
                "keyless",
                Map.of("issuer", TestSigstore.ISSUER, "subjectRegExp", pattern, "trustedRoot", trustedRoot));
    }

    static String signers(Object... signers) {
        return "signers: " + Json.tree(signers);
    }
}
