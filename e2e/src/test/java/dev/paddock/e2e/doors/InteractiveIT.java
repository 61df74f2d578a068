package dev.paddock.e2e.doors;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Operations.python;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Agent;
import dev.paddock.e2e.harness.Answer;
import dev.paddock.e2e.harness.AtOnce;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.User;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Runs that stay open, and operations that run at most once. */
@ClusterTest
class InteractiveIT {

    /** Prints one x for each time that it has run. */
    static ObjectNode counted(String id, int seconds) {
        return python("""
                import time
                with open("outputs/%1$s", "a") as file: file.write("x")
                time.sleep(%2$d)
                print(open("outputs/%1$s").read(), end="")
                """.formatted(id, seconds)).put("id", id);
    }

    @Test
    void anEarlyOperationWaitsForThePodAndTheWorkspaceLastsUntilTheClose(TestOrg org) {
        Kube.create(org.object()).awaitReady();
        Agent agent = Agent.of(org);
        Run run = agent.open("");
        String operations = run.apiPath() + "/operations";
        JsonNode write =
                op("artifact_write", "{path: tmp/café.txt, content: kept}").put("id", "write");

        Answer early = agent.post(operations + "?timeout=0", write);
        assertThat(early.json(202).path("status").asText()).isEqualTo("pending");
        eventually("the cause")
                .until(
                        () -> agent.get(early.header("Location"))
                                .json(202)
                                .path("reason")
                                .asText(),
                        "manifest_not_found"::equals);
        Kube.create(org.toolbox().sign().object());
        JsonNode written = agent.get(early.header("Location") + "?wait=true").json(200);

        assertThat(written.path("status").asText()).isEqualTo("ok");
        assertThat(agent.perform(run, exec("rm", "tmp/café.txt")).path("reason").asText())
                .isEqualTo("executable_not_allowed");
        assertThat(agent.perform(run, op("exec_argv", "{argv: [ls], cdw: tmp}"))
                        .path("message")
                        .asText())
                .contains("cdw");
        assertThat(agent.perform(run, exec("cat", "absent")).path("reason").asText())
                .isEqualTo("exit_nonzero");
        assertThat(agent.perform(run, exec("cat", "tmp/café.txt"))
                        .path("stdout")
                        .asText())
                .isEqualTo("kept");

        assertThat(agent.post(run.apiPath() + "/close", "")
                        .json(200)
                        .at("/status/phase")
                        .asText())
                .isEqualTo("Succeeded");
        assertThat(agent.post(operations, exec("true")).problem(409)).contains("takes no more operations");
        assertThat(agent.perform(run, write)).isEqualTo(written);
        agent.get(operations + "/absent").problem(404);
        run.awaitSuccess().assertChainIsWhole();
        assertThat(run.resource().get().at("/spec/ttlSecondsAfterFinished").asInt())
                .isEqualTo(3600);
        assertThat(run.resource().get().at("/spec/requestedBy").asText())
                .isEqualTo(User.of(agent.account()).name());
        org.awaitNoPods();
    }

    @Test
    void oneIdRunsOnceAndACancelEndsWhatIsRunning(TestOrg org) {
        Agent agent = Agent.of(org.withToolbox());
        Run run = agent.open("");
        String operations = run.apiPath() + "/operations";

        var left = Agent.begin(agent.posting(operations, counted("op-1", 1)));
        run.awaitDispatch(1);
        left.cancel(true);
        assertThat(agent.perform(run, counted("op-1", 1)).path("stdout").asText())
                .isEqualTo("x");
        assertThat(Set.copyOf(AtOnce.run(16, _ -> agent.perform(run, counted("race", 0)))))
                .hasSize(1);
        assertThat(agent.perform(run, exec("cat", "outputs/op-1", "outputs/race"))
                        .path("stdout")
                        .asText())
                .isEqualTo("xx");
        assertThat(agent.post(operations, exec("true").put("id", "race")).problem(400))
                .contains("race");

        agent.post(operations + "?timeout=0", counted("op-2", 200)).json(202);
        var queued = Agent.begin(agent.posting(operations, exec("true").put("id", "queued")));
        eventually("the queue").until(() -> agent.get(operations + "/queued").status() == 202);
        run.awaitDispatch(2);

        assertThat(agent.post(run.apiPath() + "/cancel", "")
                        .json(200)
                        .at("/status/phase")
                        .asText())
                .isEqualTo("Cancelled");
        assertThat(agent.get(operations + "/op-2").json(200).path("reason").asText())
                .isEqualTo("cancelled");
        assertThat(new Answer(queued.join()).json(200).path("message").asText()).contains("did not run");
        assertThat(run.artifact("outputs/race")).asString().isEqualTo("x");
    }

    @Test
    void anIdleRunClosesAndItsRecordsOutliveTheResource(TestOrg org) {
        Agent agent = Agent.of(org.withToolbox());
        Run run = agent.run(agent.post(
                "runs?wait=true",
                agent.spec(
                        "{interactive: true, idleTimeoutMs: 200, ttlSecondsAfterFinished: 0}", exec("echo", "first"))));

        run.resource().awaitGone();

        assertThat(agent.get(run.apiPath()).json(200).at("/status/phase").asText())
                .isEqualTo("Succeeded");
        assertThat(agent.get(run.apiPath() + "/operations/op-1")
                        .json(200)
                        .path("stdout")
                        .asText())
                .isEqualTo("first\n");
        agent.post(run.apiPath() + "/operations", exec("true")).problem(409);
    }

    @Test
    void oneIdempotencyKeyMakesOneRun(TestOrg org) {
        Agent agent = Agent.of(org.withToolbox());
        JsonNode spec = agent.spec("idempotencyKey: once", python("import os; print(os.urandom(8).hex())"));

        List<String> printed = AtOnce.run(
                8,
                _ -> agent.post("runs?wait=true", spec)
                        .json(201)
                        .at("/status/operations/0/stdout")
                        .asText());
        assertThat(Set.copyOf(printed)).singleElement().asString().hasSize(17);
        assertThat(agent.post("runs", agent.spec("idempotencyKey: once", exec("true")))
                        .problem(409))
                .contains("idempotencyKey");

        Resource first = Resource.of(org.list(Resource.PADDOCK, "SandboxRun").get(0));
        first.delete();
        first.awaitGone();
        assertThat(agent.post("runs?wait=true", spec)
                        .json(201)
                        .at("/status/operations/0/stdout")
                        .asText())
                .isEqualTo(printed.getFirst());
        assertThat(org.podsEverSeen()).hasSize(1);
    }

    @Test
    void onlyTheRequesterSendsOperationsAndARiskyOneAnswersWithItsGrant(TestOrg org) {
        org.set("policy: {rules: [{name: careful, when: 'op == \"exec_argv\"', effect: RequireApproval}]}");
        Agent agent = Agent.of(org.withToolbox());
        Run run = agent.open("");
        String operations = run.apiPath() + "/operations";

        assertThat(Agent.of(org).post(operations, exec("true")).problem(403)).contains("requester");
        agent.bearing(org.viewer().token()).post(operations, exec("true")).problem(403);
        agent.bearing(org.viewer().token()).post(run.apiPath() + "/cancel", "").problem(403);
        agent.post("runs", agent.spec("requestedBy: someone", exec("true"))).problem(403);
        assertThat(agent.post(
                                "runs",
                                agent.spec(
                                        "inputs: [{path: a, configMapKeyRef: {name: private, key: a}}]", exec("true")))
                        .problem(403))
                .contains("configmaps");

        Answer held = agent.post(operations, exec("echo", "allowed").put("id", "op-1"));
        Resource grant = run.awaitGrant(1);
        assertThat(held.json(202).path("status").asText()).isEqualTo("awaiting_approval");
        assertThat(held.json(202).path("grant").asText()).isEqualTo(grant.name());
        assertThat(org.approver().decide(grant, "Approved")).isEmpty();
        assertThat(agent.get(held.header("Location") + "?wait=true")
                        .json(200)
                        .path("stdout")
                        .asText())
                .isEqualTo("allowed\n");
    }
}
