package dev.paddock.e2e.operating;

import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.mayFail;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.operating.ManualTest.matches;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Pools;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

@ClusterTest
class MonitoringIT {
    private static final String METRIC = "(paddock_[a-z_]+)";

    @Test
    void prometheusSeesWhatHappensAndTheLogNamesIt(TestOrg org) throws IOException {
        try (var prometheus = new Prometheus()) {
            org.set("policy: {rules: [{name: ask, when: 'op == \"artifact_list\"', effect: RequireApproval}]}")
                    .withToolbox();
            Run done = org.run(exec("echo", "private-words"), mayFail(op("made_up", "")), mayFail(op("invented", "")))
                    .awaitSuccess();
            org.run(op("artifact_list", "path: outputs")).awaitGrant(1);
            Pools.fill(org, 1);
            done.resource().patch("metadata: {labels: {paddock.dev/dead-letter: 'true'}}");

            """
            paddock_runs_finished_total{ORG, phase="Succeeded"} == 1
            paddock_operations_total{ORG, op="exec_argv", status="ok"} == 1
            paddock_operations_total{ORG, op="unknown", status="denied", reason="unknown_op"} == 2
            paddock_runs_in_flight{ORG, phase="AwaitingApproval"} == 1
            paddock_approvals_pending{ORG} == 1
            paddock_approval_longest_wait_seconds{ORG} > 0 < 600
            paddock_pool_ready_pods{ORG, manifest="toolbox"} == 1
            round((paddock_manifest_expiry_timestamp_seconds{ORG} - time()) / 86400) == 30
            paddock_manifest_condition{ORG, condition="Expiring"} == 0
            paddock_org_condition{ORG, condition="Ready"} == 1
            paddock_org_storage_limit_bytes{ORG} == 10 * 2^30
            paddock_ledger_write_wait_seconds == 0
            ALERTS{ORG, alertname="PaddockDeadLetters", alertstate="firing"}
            """.replace("ORG", "org=\"%s\"".formatted(org.name())).lines().forEach(prometheus::awaitSome);
            Json.parse(Files.readString(Prometheus.ALERTS.resolveSibling("dashboard.json")))
                    .findValuesAsText("expr")
                    .forEach(query -> prometheus.awaitSome(
                            query.replace("$org", org.name()).replace("$__rate_interval", "1m")));

            String page = prometheus.page();
            List<String> served = matches("(?m)^# TYPE " + METRIC, page);
            assertThat(served)
                    .containsAll(matches(METRIC, Files.readString(Prometheus.ALERTS)))
                    .hasSameElementsAs(matches(METRIC, Page.read("monitoring").text()));
            assertThat(page).doesNotContain("made_up", done.name());
            Command.run(page, List.of("promtool", "check", "metrics")).succeeded();
            assertLogged(done);

            org.resource().delete();
            prometheus.awaitSome("up == 1 unless on () {__name__=~\"paddock_.+\", org=\"%s\"}".formatted(org.name()));
        }
    }

    private static void assertLogged(Run run) {
        String log = kubectl("logs", "deployment/paddock", "--namespace", Release.NAMESPACE)
                .succeeded();
        String id = run.status().path("runId").asText();
        List<JsonNode> facts = log.lines()
                .filter(line -> line.contains(id))
                .map(line -> Json.parse(line).path("mdc"))
                .toList();

        assertThat(Json.texts(Json.tree(facts), "runId")).containsOnly(id);
        assertThat(facts)
                .map(each -> each.path("operationId").asText() + " "
                        + each.path("status").asText())
                .containsExactly("op-1 ok", "op-2 denied", "op-3 denied", " Succeeded");
        assertThat(log.contains("private-words")).isFalse();
    }

    @Test
    void eachAlertFiresWhenItShouldAndIsExplained() throws IOException {
        var cases = Env.file("e2e/src/test/resources/alerts-test.yaml");
        List<String> alerts = matches("alert: (\\w+)", Files.readString(Prometheus.ALERTS));

        Command.run("promtool", "test", "rules", cases.toString()).succeeded();
        assertThat(matches("alertname: (\\w+)", Files.readString(cases))).hasSameElementsAs(alerts);
        assertThat(Page.read("monitoring").text()).contains(alerts);
    }

    @Test
    void chartHoldsTheSameAlertsAndDashboardAndSelectsItsOwnPort() throws IOException {
        List<JsonNode> objects = Json.documents(Command.run(
                        "helm",
                        "template",
                        Env.file("helm/paddock").toString(),
                        "--show-only=templates/monitoring.yaml",
                        "--set=image.repository=a,monitoring.labels.release=mine",
                        "--set=monitoring.serviceMonitor=true,monitoring.alerts=true,monitoring.dashboard=true")
                .succeeded());

        assertThat(Json.texts(Json.tree(objects), "kind"))
                .containsExactly("ConfigMap", "Service", "PrometheusRule", "ServiceMonitor");
        assertThat(objects.get(0).at("/data/paddock.json").asText())
                .isEqualTo(Files.readString(Prometheus.ALERTS.resolveSibling("dashboard.json")));
        assertThat(objects.get(2).path("spec")).isEqualTo(Json.yaml(Files.readString(Prometheus.ALERTS)));
        JsonNode service = objects.get(1);
        JsonNode monitor = objects.get(3);
        assertThat(monitor.at("/metadata/labels/release").asText()).isEqualTo("mine");
        assertThat(monitor.at("/spec/endpoints/0/port")).isEqualTo(service.at("/spec/ports/0/name"));
        assertThat(service.at("/metadata/labels").properties())
                .containsAll(monitor.at("/spec/selector/matchLabels").properties());
    }
}
