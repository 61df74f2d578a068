package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Cosign;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a manifest must be for a run to start. Each test changes one thing about a manifest that works. */
@ClusterTest
class GateIT {

    @ParameterizedTest
    @EnumSource
    void signatureMadeWithStockToolsVerifies(Cosign.Format format, TestOrg org) {
        org.apply();

        JsonNode manifest = org.toolbox().sign(Cosign.TRUSTED, format).apply().awaitReady();

        assertThat(manifest.at("/status/signedBy").asText()).isEqualTo("release");
        org.run(exec("true")).awaitSuccess();
    }

    @ParameterizedTest
    @EnumSource
    void manifestEditedAfterSigningStartsNoPod(Cosign.Format format, TestOrg org) {
        assertRejected(
                org, org.toolbox().sign(Cosign.TRUSTED, format).set("maxRuntimeMs: 300001"), "signature_invalid");
    }

    @Test
    void manifestSignedByAStrangerStartsNoPod(TestOrg org) {
        assertRejected(org, org.toolbox().sign(Cosign.generate(), Cosign.Format.COSIGN_3_BUNDLE), "signature_invalid");
    }

    @ParameterizedTest
    @ValueSource(strings = {"not a signature", "{\"mediaType\": 7}"})
    void malformedSignatureStartsNoPod(String signature, TestOrg org) {
        assertRejected(org, org.toolbox().signature(signature), "signature_invalid");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            manifest_expired       | {createdAt: '2025-01-01T00:00:00Z', expiresAt: '2025-02-01T00:00:00Z'} | 2025-02-01
            manifest_not_yet_valid | {createdAt: '2125-01-01T00:00:00Z', expiresAt: '2125-02-01T00:00:00Z'} | 2125-01-01
            org_mismatch           | org: someone-else                                                      | someone-else
            name_mismatch          | name: another-name                                                     | another-name
            environment_mismatch   | environment: staging                                                   | staging
            """)
    void manifestForAnotherTimeOrPlaceStartsNoPod(String reason, String change, String named, TestOrg org) {
        assertThat(assertRejected(org, org.toolbox().set(change).sign(), reason).message())
                .contains(named);
    }

    @Test
    void modeThatTheManifestDoesNotListStartsNoPod(TestOrg org) {
        org.withToolbox("sandboxModes: [read-only, network-off]");

        Run run =
                org.run("sandboxModes: [workspace-write]", exec("true")).await("Rejected", "sandbox_mode_not_allowed");

        assertThat(run.message()).contains("workspace-write");
        assertThat(org.podsEverSeen()).isEmpty();
        org.run("sandboxModes: [read-only]", exec("true")).awaitSuccess();
    }

    @Test
    void operationThatTheManifestDoesNotListIsDenied(TestOrg org) {
        org.withToolbox("allowedOps: [artifact_list]");

        Run run = org.run(op("artifact_list", "path: outputs"), exec("true")).awaitEnd();

        assertThat(run.status().path("reason").asText()).isEqualTo("op_not_allowed");
        assertThat(run.eventTypes("op-2")).doesNotContain("sandbox.exec.started");
    }

    @Test
    void manifestThatListsMoreThanTheImageHasIsRejected(TestOrg org) {
        org.withToolbox("allowedExecutables: ['true', perl]");

        Run run = org.run(exec("true")).await("Rejected", "manifest_exceeds_runner");

        assertThat(run.message()).contains("perl");
        assertThat(run.eventTypes()).contains("runner.rejected").doesNotContain("sandbox.exec.started");
        org.awaitNoPods();
    }

    @Test
    void badManifestAffectsNoOther(TestOrg org) {
        org.withToolbox();
        Resource bad = org.manifest("bad").signature("not a signature").apply();

        assertThat(bad.awaitNotReady().path("reason").asText()).isEqualTo("SignatureInvalid");
        assertThat(bad.awaitEvent("SignatureInvalid").path("type").asText()).isEqualTo("Warning");
        org.run(exec("true")).awaitSuccess();
    }

    @Test
    void rejectionIsFinalButTheNextRunGetsTheMendedManifest(TestOrg org) {
        Run rejected = assertRejected(org, org.toolbox().signature("not a signature"), "signature_invalid");

        org.toolbox().sign().apply();

        org.run(exec("true")).awaitSuccess();
        rejected.await("Rejected", "signature_invalid");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--server-side=false", "--server-side=true"})
    void whatPaddockSignsVerifiesAfterKubectlApply(String side, TestOrg org) throws IOException {
        org.apply();
        Path file = Env.scratch().resolve("toolbox.yaml");
        String example = Files.readString(Env.file("examples/acme/toolbox.yaml"));
        Files.writeString(file, "\uFEFF" + example.replace("acme", org.name()).replace("\n", "\r\n"));
        Path orgFile =
                Files.writeString(file.resolveSibling("org.json"), org.object().toString());

        Command.run(
                        "paddock",
                        "manifest",
                        "sign",
                        file.toString(),
                        "--key",
                        Cosign.TRUSTED.privateKeyFile(),
                        "--org-file",
                        orgFile.toString(),
                        "--image",
                        Manifest.toolboxImage())
                .succeeded();
        kubectl("apply", side, "-f", file.toString()).succeeded();

        org.run(exec("true")).awaitSuccess();
    }

    private static Run assertRejected(TestOrg org, Manifest manifest, String reason) {
        Kube.create(org.object());
        Resource applied = Kube.create(manifest.object());

        Run run = org.run(exec("true")).await("Rejected", reason);

        assertThat(applied.awaitNotReady().path("reason").asText()).isEqualToIgnoringCase(reason.replace("_", ""));
        assertThat(Json.texts(Json.tree(Json.where(run.events(), "type", "runner.rejected")), "reason"))
                .containsExactly(reason);
        assertThat(org.podsEverSeen()).isEmpty();
        return run;
    }
}
