package dev.paddock.e2e;

import static dev.paddock.e2e.ApprovalIT.CAREFUL;
import static dev.paddock.e2e.ApprovalIT.awaitPhase;
import static dev.paddock.e2e.ApprovalIT.standing;
import static dev.paddock.e2e.harness.Operations.call;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.python;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import dev.paddock.e2e.harness.User;
import org.junit.jupiter.api.Test;

/** Approvals and requests when the operator, or the admission policy that they rest on, is gone for a while. */
@DisruptiveTest
class ApprovalDoubtIT {

    @Test
    void aRestartKeepsWhatWaitsAndRepeatsNoWrite(TestOrg org, Upstream upstream) {
        upstream.equip(
                org,
                "[{name: free, when: 'op == \"exec_argv\" || args.path == \"/hang\"', effect: Allow}]",
                "",
                upstream.tool(org, "site", "{methods: [GET, POST], timeoutMs: 300000}"));
        Run waiting = org.run(call("site", "POST", "/approved"));
        Run writing = org.run(call("site", "POST", "/hang"));
        Run child = org.run(python(Upstream.PROXY_CLIENT + """
                import time
                for path in ["/site/hang"] + ["/site/after"] * 600:
                    try:
                        print(call(path))
                        break
                    except (OSError, http.client.HTTPException):
                        proxy.close()
                        time.sleep(0.2)
                """, "{network: proxy-only, tools: [site]}"));
        Resource grant = waiting.awaitGrant(1);
        eventually("both requests to arrive").until(() -> upstream.requests(org).size() == 2);

        Release.restart();
        Release.awaitApi();
        assertThat(org.approver().decide(grant, "Approved")).isEmpty();

        waiting.awaitSuccess().assertChainIsWhole();
        writing.await("Failed", "outcome_unknown");
        assertThat(child.awaitSuccess().stdout(1)).startsWith("200");
        assertThat(child.eventTypes("op-1~1")).endsWith("sandbox.exec.finished");
        assertThat(upstream.requests(org))
                .containsExactlyInAnyOrder("POST /hang", "GET /hang", "GET /after", "POST /approved");
    }

    @Test
    void withoutItsAdmissionPolicyNoDecisionCounts(TestOrg org) {
        var binding = new Resource(
                "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "", "paddock-grants");
        org.set(CAREFUL).withToolbox();
        User editor = org.user("[{apiGroups: [paddock.dev], resources: [capabilitygrants], verbs: [create, patch]}]");
        Run forged = org.run(exec("true"));
        Run open = org.run(exec("true"));
        Resource grant = forged.awaitGrant(1);
        open.awaitGrant(1);
        assertThat(editor.decide(grant, "Approved")).isPresent();

        Resource forgedStanding;
        try {
            binding.patch("""
                    spec: {matchResources: {namespaceSelector: {matchExpressions: [{key: paddock.dev/org, operator: NotIn, values: [%s]}]}}}
                    """.formatted(org.name()));
            eventually("the forgery to be let through")
                    .until(() -> editor.decide(grant, "Approved").isEmpty());
            forgedStanding = standing(org, editor, "forged", "when: 'true'");

            assertThat(forged.await("Failed", "approval_denied").message()).contains("paddock-grants is not in force");
            open.await("Failed", "approval_denied");
            awaitEnforced(org, "False");
            awaitPhase(forgedStanding, "Invalid");
        } finally {
            binding.patch("spec: {matchResources: null}");
        }

        awaitEnforced(org, "True");
        org.run(exec("true")).awaitGrant(1);
        awaitPhase(forgedStanding, "Invalid");
    }

    private static void awaitEnforced(TestOrg org, String status) {
        org.resource()
                .await(
                        "AdmissionEnforced=" + status,
                        object -> Resource.condition(object, "AdmissionEnforced")
                                .path("status")
                                .asText()
                                .equals(status));
    }
}
