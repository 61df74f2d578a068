package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bad input is refused by the API server where a schema can tell, and otherwise ends in a reason. Both name the field. */
@ClusterTest
class SchemaIT {

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            runnerManifest: null                                       | spec.runnerManifest
            runerManifest: toolbox                                     | spec.runerManifest
            sandboxModes: [read-write]                                 | spec.sandboxModes
            sandboxModes: [read-only, workspace-write]                 | spec.sandboxModes
            inputs: [{path: a}]                                        | spec.inputs[0]
            inputs: [{path: a, text: a, configMapKeyRef: {name: a, key: a}}] | spec.inputs[0]
            inputs: [{path: a, secretKeyRef: {name: a, key: a}}]       | secretKeyRef
            inputs: [{path: a, artifactRef: latest}]                   | spec.inputs[0].artifactRef
            operations: [{cmd: ls}]                                    | spec.operations[0]
            ttlSecondsAfterFinished: -1                                | spec.ttlSecondsAfterFinished
            """)
    void apiServerRefusesARun(String change, String field, TestOrg org) {
        assertRefused(org.runObject("", exec("true")), "/spec", change, field);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            image: registry.example.com/runner:latest | spec.manifest.image
            networkPolicy: true                       | spec.manifest.networkPolicy
            runnerVersion: 1.10                       | spec.manifest.runnerVersion
            allowedOps: [shell]                       | spec.manifest.allowedOps
            allowedExecutables: [true]                | spec.manifest.allowedExecutables
            expiresAt: tomorrow                       | spec.manifest.expiresAt
            maxRuntimeMs: 9007199254740993            | spec.manifest.maxRuntimeMs
            """)
    void apiServerRefusesAManifest(String change, String field, TestOrg org) {
        assertRefused(org.toolbox().signature("c2lnbmF0dXJl").object(), "/spec/manifest", change, field);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            environment: prod         | spec.environment
            signers: [{name: nobody}] | spec.signers[0]
            namespace: Not_A_Name     | spec.namespace
            limits: {processes: 0}    | spec.limits.processes
            limits: {memory: lots}    | spec.limits.memory
            """)
    void apiServerRefusesAnOrg(String change, String field, TestOrg org) {
        assertRefused(org.object(), "/spec", change, field);
    }

    @Test
    void apiServerRefusesARunPastTheLimits(TestOrg org) {
        JsonNode tooMany =
                Json.tree(Stream.generate(() -> exec("true")).limit(101).toList());

        assertRefused(org.runObject("", exec("true")), "/spec", "operations: " + tooMany, "spec.operations");
        assertRefused(org.runObject("", exec("true")), "/metadata", "name: " + "a".repeat(64), "63");
    }

    @Test
    void runAndOrgNamespaceCannotBeEdited(TestOrg org) {
        Resource run = org.run(exec("true")).resource();

        assertThat(run.tryPatch("spec: {runnerManifest: other}").failed()).contains("spec");
        for (String edit : List.of(
                "operations: [{op: exec_argv, args: {argv: [ls]}}]",
                "operations: [{op: exec_argv, args: {argv: ['true'], cwd: tmp}}]",
                "operations: [{op: exec_argv, args: {args: ['true']}}]",
                "operations: [{op: exec_argv}]",
                "inputs: [{path: a, text: a}]",
                "sandboxModes: null",
                "interactive: true",
                "requestedBy: another")) {
            assertThat(run.tryPatch("spec: {" + edit + "}").failed()).as(edit).contains("immutable");
        }
        run.patch("spec: {ttlSecondsAfterFinished: 3600}");
        assertThat(org.apply().tryPatch("spec: {namespace: elsewhere}").failed())
                .contains("namespace");
    }

    @Test
    void badArgumentsAreDeniedByName(TestOrg org) {
        Run run = org.withToolbox()
                .run(
                        Operations.mayFail(op("exec_argv", "{argv: ['true'], timeoutMS: 5}")),
                        Operations.mayFail(op("exec_argv", "argv: [sleep, 5]")),
                        Operations.mayFail(op("exec_argv", "{argv: ['true'], timeoutMs: -1}")),
                        Operations.mayFail(op("artifact_read", "{}")),
                        op("exec_argv", "{argv: ['true'], network: false}")) // what YAML makes of a bare off
                .awaitSuccess();

        assertThat(run.outcomes())
                .containsExactly("invalid_request", "invalid_request", "invalid_request", "invalid_request", "ok");
        assertThat(run.operation(1).path("message").asText()).contains("timeoutMS");
        assertThat(run.operation(2).path("message").asText()).contains("argv", "quot");
        assertThat(run.operation(3).path("message").asText()).contains("timeoutMs");
        assertThat(run.operation(4).path("message").asText()).contains("path");
    }

    @ParameterizedTest
    @CsvSource({"../escape,path_outside_workspace", "/etc/hosts,path_outside_workspace", "outputs/a,invalid_request"})
    void inputWithABadPathStartsNoPod(String path, String reason, TestOrg org) {
        Run run = org.withToolbox()
                .run("inputs: [{path: '%s', text: a}]".formatted(path), exec("true"))
                .awaitEnd();

        assertThat(run.status().path("reason").asText()).isEqualTo(reason);
        assertThat(run.message()).contains(path);
        assertThat(org.podsEverSeen()).isEmpty();
    }

    private static void assertRefused(ObjectNode good, String pointer, String change, String named) {
        Kube.client()
                .raw(Resource.of(good).collection() + "?dryRun=All&fieldValidation=Strict", "POST", good.toString());
        ObjectNode bad = good.deepCopy();
        bad.withObject(pointer).setAll(yaml(change));

        assertThat(kubectl(bad, "create", "--dry-run=server", "-f", "-").failed())
                .contains(named);
    }
}
