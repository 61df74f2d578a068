package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Operations.call;
import static dev.paddock.e2e.harness.Operations.mayFail;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Operations.python;
import static dev.paddock.e2e.harness.Upstream.BEARER;
import static dev.paddock.e2e.harness.Upstream.PROXY_CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Calls to an Org's tools: their credentials, their limits, and upstreams that fail. */
@ClusterTest
class ToolsIT {

    private static final String KEY = "secretKeyRef: {name: vendor, key: key}";
    private static final String WRITES = "[{name: writes, when: 'op == \"http_request\"', effect: Allow}]";

    @Test
    void exampleVendorsAnswerMaskedAndAWriteWaits(TestOrg org, Upstream upstream) throws IOException {
        String example = Files.readString(Env.file("examples/vendors/org.yaml"))
                .replaceAll("(books|identity)\\.vendors\\.svc", upstream.host("$1"))
                .replace("CA_BUNDLE", Json.tree(upstream.certificate()).toString())
                .replace("PRIVATE_RANGES", upstream.ranges("books", "identity").toString());
        JsonNode policy = yaml(example.substring(example.indexOf("---"))).at("/spec/policy");
        org.secret("vendors", Upstream.KEYS);
        org.set("policy: " + policy).withToolbox(Upstream.online(policy).toString());

        Run lookUp = example(org, "look-up");
        Run invoice = example(org, "invoice");
        assertThat(org.approver().decide(invoice.awaitGrant(1), "Approved")).isEmpty();

        assertThat(lookUp.awaitSuccess().operation(1).path("body").asText())
                .contains("Northwind", "\"taxId\": \"[redacted]\"");
        assertThat(lookUp.stdout(2))
                .contains("verified", "\"number\": \"[redacted]\", \"dateOfBirth\": \"[redacted]\"");
        assertThat(invoice.awaitSuccess().operation(1).path("httpStatus").asInt())
                .isEqualTo(201);
        assertThat(org.list("v1", "Secret")
                        .valueStream()
                        .filter(secret -> secret.at("/data/refreshToken").isTextual()))
                .as("the successor of the refresh token")
                .singleElement()
                .matches(secret -> secret.at("/metadata/name").asText().startsWith("paddock-oauth-"));
    }

    private static Run example(TestOrg org, String name) throws IOException {
        ObjectNode spec = yaml(Files.readString(Env.file("examples/vendors/runs/" + name + ".yaml")))
                .withObjectProperty("spec");
        return org.run(spec.put("runnerManifest", "toolbox").toString());
    }

    @Test
    void eachCredentialArrivesAndAChangedSecretTakesEffect(TestOrg org, Upstream upstream) {
        org.secret("vendor", Map.of("key", "first-key\n"));
        upstream.equip(
                org,
                "[{name: pause, when: 'op == \"artifact_list\"', effect: RequireApproval}]",
                "",
                upstream.tool(org, "bearer", BEARER),
                upstream.tool(org, "header", "credential: {header: {name: X-Api-Key, %s}}".formatted(KEY)),
                upstream.tool(org, "basic", "credential: {basic: {username: ada, %s}}".formatted(KEY)),
                upstream.tool(
                        org,
                        "oauth",
                        "credential: {oauth2: {tokenUrl: '%s/token', clientId: ada, %s}}"
                                .formatted(upstream.url(org), KEY)));

        Run run = org.run(
                call("bearer", "GET", "/a"),
                call("header", "GET", "/b"),
                call("basic", "GET", "/c"),
                call("oauth", "GET", "/d"),
                call("oauth", "GET", "/e"),
                op("artifact_list", ""),
                python("import time; time.sleep(3)"),
                call("bearer", "GET", "/f"));
        var pause = run.awaitGrant(6);
        org.secret("vendor", Map.of("key", "second-key"));
        assertThat(org.approver().decide(pause, "Approved")).isEmpty();
        run.awaitSuccess();

        assertThat(upstream.seen(org)
                        .valueStream()
                        .map(seen -> seen.path("request").asText() + " "
                                + seen.at("/headers/authorization").asText()
                                + seen.at("/headers/x-api-key").asText()))
                .containsExactly(
                        "GET /a Bearer first-key",
                        "GET /b first-key",
                        "GET /c Basic YWRhOmZpcnN0LWtleQ==",
                        "POST /token Basic YWRhOmZpcnN0LWtleQ==",
                        "GET /d Bearer access-" + org.name(),
                        "GET /e Bearer access-" + org.name(),
                        "GET /f Bearer second-key");
    }

    @Test
    void limitsAndRulesJudgeTheRequestThatIsSent(TestOrg org, Upstream upstream) {
        String referenced = "{\"path\": \"/open/referenced\"}";
        upstream.equip(
                org,
                "[{name: no-payroll, when: 'op == \"http_request\" && args.path.startsWith(\"/open/payroll\")', effect: Deny}]",
                "allowedTools: [books]",
                upstream.tool(org, "books", "{methods: [GET], paths: [/open], requestsPerMinute: 2}"),
                upstream.tool(org, "unlisted", ""));

        Run run = org.run(
                        "inputs: [{path: request.json, text: '%s'}]".formatted(referenced),
                        mayFail(call("books", "DELETE", "/open")),
                        mayFail(call("books", "GET", "/open/../closed")),
                        mayFail(call("books", "GET", "/%2e%2e/open")),
                        mayFail(call("unlisted", "GET", "/open")),
                        mayFail(call("books", "GET", "//open/x/%2E%2e/%70ayroll")),
                        call("books", "GET", "/closed/../open/a b"),
                        op("http_request", "{profile: books, requestRef: '%s'}".formatted(Hashes.of(referenced))),
                        mayFail(call("books", "GET", "/open")))
                .awaitSuccess();

        assertThat(run.outcomes())
                .containsExactly(
                        "tool_not_allowed",
                        "tool_not_allowed",
                        "tool_not_allowed",
                        "tool_not_allowed",
                        "policy_denied",
                        "ok",
                        "ok",
                        "rate_limited");
        assertThat(run.operation(5).path("rule").asText()).isEqualTo("no-payroll");
        assertThat(upstream.requests(org)).containsExactly("GET /open/a%20b", "GET /open/referenced");
    }

    @Test
    void aFaultFailsThatOneOperationWithItsCause(TestOrg org, Upstream upstream) {
        org.secret("vendor", Map.of("key", "the-key"));
        upstream.equip(
                org,
                WRITES,
                "allowedDomains: [%s]".formatted(upstream.host("site")),
                upstream.tool(org, "site", "{methods: [GET, POST], %s}".formatted(BEARER)),
                upstream.tool(org, "keyless", BEARER.replace("vendor", "absent")),
                upstream.tool(org, "untrusted", "").without("caBundle"));

        Run run = org.run(
                        mayFail(call("keyless", "GET", "/a")),
                        mayFail(call("untrusted", "GET", "/b")),
                        mayFail(op("http_request", "{profile: site, path: /hang, timeoutMs: 1500}")),
                        mayFail(call("site", "GET", "/endless")),
                        mayFail(call("site", "POST", "/reset")),
                        mayFail(call("site", "GET", "/echo/error")),
                        call(
                                "site",
                                "GET",
                                "/redirect?to=http://%s/t/%s/landed".formatted(upstream.host("site"), org.name())))
                .awaitSuccess();

        assertThat(run.outcomes())
                .containsExactly(
                        "upstream_error",
                        "upstream_error",
                        "timeout",
                        "output_limit_exceeded",
                        "outcome_unknown",
                        "upstream_error",
                        "ok");
        assertThat(run.operation(1).path("message").asText()).contains("Secret absent");
        assertThat(run.operation(2).path("message").asText()).contains("TLS certificate", "caBundle");
        assertThat(run.operation(6).path("httpStatus").asInt()).isEqualTo(500);
        assertThat(run.operation(7).path("httpStatus").asInt()).isEqualTo(302);
        assertThat(upstream.requests(org))
                .containsOnlyOnce("POST /reset")
                .doesNotContain("GET /a", "GET /b", "GET /landed");
    }

    @Test
    void cancellingARunEndsItsRequest(TestOrg org, Upstream upstream) {
        upstream.equip(org, "[]", "", upstream.tool(org, "site", "timeoutMs: 300000"));

        Run run = org.run(call("site", "GET", "/hang")).awaitDispatch(1);
        run.resource().patch("spec: {cancel: true}");

        assertThat(run.await("Cancelled", "cancelled").outcomes()).containsExactly("cancelled");
    }

    @Test
    void eachCallOfAChildIsJudgedAndRecorded(TestOrg org, Upstream upstream) {
        org.secret("vendor", Map.of("key", "the-key"));
        upstream.equip(
                org,
                Upstream.FREE_COMMANDS,
                "",
                upstream.tool(org, "named", "{methods: [GET, POST], %s}".formatted(BEARER)),
                upstream.tool(org, "unnamed", ""));
        String online = "{network: proxy-only, tools: [named]}";

        Run run = org.run(
                        python(PROXY_CLIENT + """
                                open("tmp/token", "w").write(token)
                                print(call("/named/read?a=1"), call("/named/write", "POST"), call("/unnamed/read"), sep="\\n")
                                """, online),
                        python(PROXY_CLIENT + "print(call('/named/late', token=open('tmp/token').read()))", online))
                .awaitSuccess();

        assertThat(run.stdout(1)).isEqualTo("200 {\"ok\": true}\n403 approval_denied\n403 tool_not_allowed\n");
        assertThat(run.stdout(2)).isEqualTo("401 capability_invalid\n");
        assertThat(upstream.requests(org)).containsExactly("GET /read?a=1");
        assertThat(run.outcomes()).containsExactly("ok", "ok");
        assertThat(run.eventTypes("op-1~1"))
                .containsExactly(
                        "capability.requested", "capability.granted", "sandbox.exec.started", "sandbox.exec.finished");
        assertThat(run.eventTypes("op-1~2")).contains("capability.denied");
        assertThat(Json.where(run.events(), "type", "network.denied"))
                .singleElement()
                .satisfies(denied -> assertThat(denied.path("parentOperationId").asText() + " "
                                + denied.path("host").asText())
                        .isEqualTo("op-1 " + upstream.host("site")));
        assertThat(org.list("paddock.dev/v1alpha1", "CapabilityGrant")).isEmpty();
        run.assertChainIsWhole();
    }
}
