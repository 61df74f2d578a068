package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.mayFail;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import dev.paddock.e2e.harness.User;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

/** An operation that waits for a person. Who may touch a grant at all is in {@link AdmissionIT}. */
@ClusterTest
class ApprovalIT {

    static final String CAREFUL = """
            policy:
              rules:
                - {name: careful, when: 'op != "artifact_list"', effect: RequireApproval}
                - {name: never, when: 'op == "exec_argv" && args.argv[0] == "env"', effect: Deny}
            """;

    static Resource standing(TestOrg org, User creator, String name, String fields) {
        Resource grant = org.resource(Resource.PADDOCK, "CapabilityGrant", name);
        ObjectNode object =
                grant.with("spec: {expiresAt: '2125-01-01T00:00:00Z', decidedBy: '%s'}".formatted(creator.name()));
        object.withObjectProperty("spec").setAll(Json.yaml(fields));
        assertThat(creator.create(object)).isEmpty();
        return grant;
    }

    static JsonNode awaitPhase(Resource grant, String phase) {
        return grant.await(phase, object -> object.at("/status/phase").asText().equals(phase));
    }

    @Test
    void aWriteWaitsUntilSomeoneSaysYes(TestOrg org, Upstream upstream) throws GeneralSecurityException {
        org.secret("hook", Map.of("key", "the-hook-key"));
        org.set("approvals: {webhook: {url: '%s/hook', caBundle: %s, secretKeyRef: {name: hook, key: key}}}"
                .formatted(upstream.url(org), Json.tree(upstream.certificate())));
        upstream.equip(org, "[]", "", upstream.tool(org, "books", "methods: [POST]"));
        User approver = org.approver();

        Run run = org.run(op("http_request", "{profile: books, method: POST, path: /invoices, body: {total: 950}}"))
                .await("AwaitingApproval", "");
        Resource grant = run.awaitGrant(1);
        eventually("the notice to be sent again")
                .until(() -> upstream.requests(org).size() > 1);

        assertThat(upstream.requests(org)).containsExactly("POST /hook", "POST /hook");
        JsonNode notice = upstream.seen(org).get(1);
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec("the-hook-key".getBytes(UTF_8), "HmacSHA256"));
        String signed = String.join(
                ".",
                notice.at("/headers/webhook-id").asText(),
                notice.at("/headers/webhook-timestamp").asText(),
                notice.path("body").asText());
        assertThat(notice.at("/headers/webhook-signature").asText())
                .isEqualTo("v1," + Base64.getEncoder().encodeToString(mac.doFinal(signed.getBytes(UTF_8))));
        assertThat(Json.parse(notice.path("body").asText()).path("grant").asText())
                .isEqualTo(grant.name());
        assertThat(grant.awaitEvent("WebhookFailed").path("message").asText()).contains("503");
        assertThat(grant.get().at("/metadata/labels").path("paddock.dev/run").asText())
                .isEqualTo(run.name());

        Instant before = Instant.now();
        kubectl(
                        "patch",
                        "capabilitygrant",
                        grant.name(),
                        "--namespace",
                        org.namespace(),
                        "--as",
                        approver.name(),
                        "--type=merge",
                        "--patch={\"spec\": {\"decision\": \"Approved\", \"decidedBy\": \"%s\"}}"
                                .formatted(approver.name()))
                .succeeded();
        run.awaitSuccess();

        assertThat(Json.texts(Json.tree(Json.where(upstream.seen(org), "request", "POST /invoices")), "body"))
                .containsExactly("{\"total\":950}");
        JsonNode granted =
                Json.where(run.events(), "type", "capability.granted").getFirst();
        assertThat(granted.path("decidedBy").asText()).isEqualTo(approver.name());
        assertThat(Instant.parse(granted.path("decidedAt").asText())).isAfter(before);
        assertThat(run.events().toString()).doesNotContain("total");
        awaitPhase(grant, "Spent");
    }

    @Test
    void theCliShowsExactlyWhatWillRunAndDecides(TestOrg org) {
        String disguise = "rm\r\033[2Kls \u202etxt.\u0430\n";
        String large = "x".repeat(70_000);
        Run run = org.set(CAREFUL)
                .withToolbox()
                .run(
                        exec("echo", disguise),
                        mayFail(op("artifact_write", "{path: outputs/large, content: %s}".formatted(large))),
                        mayFail(exec("echo", "deleted")));

        Resource first = run.awaitGrant(1);
        assertThat(paddock(org, "grants").succeeded()).contains(first.name(), "Pending", "rule careful");
        assertThat(Json.parse(first.get().at("/spec/request/args").asText())
                        .at("/argv/1")
                        .asText())
                .isEqualTo(disguise);
        assertThat(paddock(org, "approve", first.name()).succeeded())
                .contains("Spent", "rm\\r\\u001B[2Kls \\u202Etxt.\\u0430\\n")
                .matches("[ -~\n]*");

        Resource second = run.awaitGrant(2);
        assertThat(org.artifact(Json.parse(second.get().at("/spec/request/args").asText())
                        .at("/content/artifact")
                        .asText()))
                .asString(UTF_8)
                .isEqualTo(large);
        String denier = Json.parse(
                        paddock(org, "deny", second.name(), "-o", "json").succeeded())
                .at("/spec/decidedBy")
                .asText();
        run.awaitGrant(3).delete();

        assertThat(run.awaitSuccess().outcomes()).containsExactly("ok", "approval_denied", "approval_denied");
        assertThat(run.stdout(1)).isEqualTo(disguise + "\n");
        assertThat(run.operation(3).path("message").asText()).contains("was deleted");
        assertThat(Json.texts(Json.tree(Json.where(run.events(), "type", "capability.denied")), "decidedBy"))
                .containsExactly(denier, "");
        assertThat(paddock(org, "approve", second.name()).failed()).contains("is Denied");
    }

    private static Command paddock(TestOrg org, String... words) {
        return Command.run(
                "",
                Stream.of(Stream.of("paddock"), Stream.of(words), Stream.of("--org", org.name()))
                        .flatMap(part -> part)
                        .toList());
    }

    @Test
    void silenceIsADenialAndIsNotRunTime(TestOrg org) {
        org.set(CAREFUL).set("approvals: {timeout: 4s}").withToolbox("maxRuntimeMs: 3500");

        Run run = org.run(exec("true")).await("Failed", "approval_expired");

        assertThat(run.eventTypes("op-1")).contains("capability.denied").doesNotContain("sandbox.exec.started");
        awaitPhase(Resource.of(org.list(Resource.PADDOCK, "CapabilityGrant").get(0)), "Expired");
    }

    @Test
    void aGrantServesOneOperationOfOneRunAndNeverItsRequester(TestOrg org) {
        org.set(CAREFUL).withToolbox();
        User requester = org.approver("paddock-agent");
        User other = org.approver();
        ObjectNode object = org.runObject("requestedBy: '%s'".formatted(requester.name()), exec("true"), exec("true"));
        standing(org, requester, "own", "when: 'true'").awaitReady();
        assertThat(requester.create(object)).isEmpty();
        var run = new Run(org, Resource.of(object));

        Resource first = run.awaitGrant(1);
        assertThat(requester.decide(first, "Approved"))
                .hasValueSatisfying(why -> assertThat(why).contains("someone else"));
        assertThat(other.decide(first, "Approved")).isEmpty();
        Resource second = run.awaitGrant(2);
        ObjectNode copy = second.with("spec: " + first.get().path("spec"));
        assertThat(kubectl(copy, "apply", "-f", "-").failed()).contains("decision");
        copy.withObjectProperty("metadata").put("name", "copy");
        assertThat(kubectl(copy, "create", "-f", "-").failed()).contains("only the operator");

        kubectl("delete", "sandboxrun", run.name(), "--namespace", org.namespace(), "--cascade=orphan")
                .succeeded();
        assertThat(requester.create(object)).isEmpty();
        assertThat(run.awaitGrant(1).name()).isNotEqualTo(first.name());
        awaitPhase(second, "Withdrawn");
        assertThat(other.decide(second, "Approved")).isEmpty();
        assertThat(run.await("AwaitingApproval", "").eventTypes()).doesNotContain("sandbox.exec.started");
    }

    @Test
    void aStandingGrantCoversWhatMatchesUntilItIsUsedUp(TestOrg org) {
        org.set(CAREFUL).withToolbox();
        User approver = org.approver();
        Resource twice = standing(org, approver, "twice", "{when: 'args.argv[0] != \"true\"', maxUses: 2}");
        Resource withdrawn = standing(org, approver, "withdrawn", "when: 'true'");
        twice.awaitReady();
        withdrawn.awaitReady();
        withdrawn.delete();
        awaitPhase(standing(org, approver, "old", "{when: 'true', expiresAt: '2020-01-01T00:00:00Z'}"), "Expired");
        assertThat(awaitPhase(standing(org, approver, "broken", "when: 'op =='"), "Invalid")
                        .toString())
                .contains("line 1, column");

        Run run = org.run(
                mayFail(exec("env")),
                mayFail(exec("git")),
                mayFail(exec("true")),
                exec("echo", "1"),
                exec("echo", "2"),
                mayFail(exec("echo", "3")));
        assertThat(approver.decide(run.awaitGrant(3), "Denied")).isEmpty();
        assertThat(approver.decide(run.awaitGrant(6), "Denied")).isEmpty();

        assertThat(run.awaitSuccess().outcomes())
                .containsExactly(
                        "policy_denied", "executable_not_allowed", "approval_denied", "ok", "ok", "approval_denied");
        assertThat(Json.texts(Json.tree(Json.where(run.events(), "grant", "twice")), "decidedBy"))
                .containsExactly(approver.name(), approver.name());
        assertThat(awaitPhase(twice, "Spent").at("/status/uses").asInt()).isEqualTo(2);
    }

    @Test
    void anApprovalDoesNotOutrankARuleThatCameLater(TestOrg org) {
        Run run = org.set(CAREFUL).withToolbox().run(exec("true"));
        Resource grant = run.awaitGrant(1);

        org.set("policy: {rules: [{name: frozen, when: 'true', effect: Deny}]}")
                .apply()
                .awaitReady();
        assertThat(org.approver().decide(grant, "Approved")).isEmpty();

        assertThat(run.await("Failed", "policy_denied")
                        .operation(1)
                        .path("rule")
                        .asText())
                .isEqualTo("frozen");
        assertThat(org.set("policy: {rules: [{name: typo, when: 'size > siez', effect: Deny}]}")
                        .apply()
                        .awaitNotReady()
                        .path("message")
                        .asText())
                .contains("rule typo", "line 1, column 8");
    }
}
