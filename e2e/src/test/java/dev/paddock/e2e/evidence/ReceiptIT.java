package dev.paddock.e2e.evidence;

import static dev.paddock.e2e.evidence.Auditor.paddock;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.User;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** An auditor learns what ran, under which policy and with whose approval, and checks it offline. */
@ClusterTest
class ReceiptIT {

    @Test
    void receiptNamesTheApproverAndVouchesForEventsAndOutputs(TestOrg org, TestOrg other) {
        org.set("policy: {rules: [{name: ask, when: 'op == \"artifact_write\"', effect: RequireApproval}]}")
                .withToolbox();
        User approver = org.approver();
        Run run = org.run(
                "inputs: [{path: inputs/a, text: a}]", op("artifact_write", "{path: outputs/total, content: '42'}"));
        Resource grant = run.awaitGrant(1);
        assertThat(org.viewer().get(run.apiPath() + "/receipt").statusCode()).isEqualTo(409);
        assertThat(approver.decide(grant, "Approved")).isEmpty();
        run.awaitSuccess();

        var auditor = new Auditor();
        String receipt = paddock("receipt", run.name(), "--org", org.name()).succeeded();
        List<String> events = run.events().valueStream().map(JsonNode::toString).toList();

        assertThat(auditor.verify(receipt, "--events", auditor.save("events", String.join("\n", events)))
                        .succeeded())
                .contains(
                        "op-1 approved by " + approver.name(),
                        org.policyHash(),
                        Manifest.toolboxHash(),
                        "all as signed");
        assertThat(auditor.verify(
                                receipt,
                                "--events",
                                auditor.save("events", String.join("\n", events).replace(approver.name(), "mallory")))
                        .failed())
                .contains("was changed");
        assertThat(Json.texts(Auditor.predicate(Json.parse(receipt)).path("inputs"), "hash"))
                .containsExactly(Hashes.of("a"));
        cosign(auditor, receipt, "42").succeeded();
        cosign(auditor, receipt, "43").failed();
        for (String path : List.of(run.apiPath() + "/receipt", "/v1/orgs/" + org.name() + "/export")) {
            assertThat(other.viewer().get(path).statusCode()).isEqualTo(403);
            assertThat(org.viewer().get(path).statusCode()).isEqualTo(200);
        }
    }

    @Test
    void exportShowsAMissingRun(TestOrg org) {
        org.withToolbox();
        Run first = org.run(exec("true")).awaitSuccess();
        org.run("sandboxModes: [danger-full-access]", exec("true")).awaitEnd();
        String id = first.resource().get().at("/metadata/uid").asText();
        first.resource().delete();

        var auditor = new Auditor();
        String export = Auditor.export(org);
        String without = export.lines()
                .filter(line -> !line.contains(id)
                        && !(line.contains("payloadType")
                                && Auditor.predicate(Json.parse(line))
                                        .toString()
                                        .contains(id)))
                .collect(Collectors.joining("\n"));

        assertThat(auditor.verify(export).succeeded()).contains("2 runs");
        assertThat(auditor.verify(without).failed()).contains("a run is missing");
    }

    /** As docs/ledger.md shows it. */
    private static Command cosign(Auditor auditor, String receipt, String output) {
        return Command.run(
                "cosign",
                "verify-blob-attestation",
                "--key",
                auditor.keys(),
                "--insecure-ignore-tlog",
                "--type",
                "https://paddock.dev/receipt/v1",
                "--signature",
                auditor.save("receipt.json", receipt),
                auditor.save("output", output));
    }
}
