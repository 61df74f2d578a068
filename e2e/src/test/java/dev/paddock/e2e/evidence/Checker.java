package dev.paddock.e2e.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Compares what clients were told with the ledger, the workspaces and the upstream. */
final class Checker {
    private final TestOrg org;
    private final Set<OpenRun> robbed;
    private final List<String> requests;
    private final Map<String, Integer> tally = new TreeMap<>();

    /** {@code robbed} are the runs whose pods were deleted. Every other must have come through. */
    Checker(TestOrg org, Upstream upstream, Set<OpenRun> robbed) {
        this.org = org;
        this.robbed = robbed;
        requests = upstream.requests(org);
    }

    /** Returns how often each outcome came. */
    Map<String, Integer> check(List<OpenRun> runs) {
        assertThat(requests).as("no request is sent twice").isNotEmpty().doesNotHaveDuplicates();
        runs.forEach(this::check);
        assertThat(new Auditor().audit(org).path("runs").asInt())
                .as("runs in the verified export")
                .isEqualTo(runs.size());
        org.awaitNoPods();
        return tally;
    }

    private void check(OpenRun open) {
        var run = new Run(org, org.resource(Resource.PADDOCK, "SandboxRun", open.name()));
        boolean lost = robbed.contains(open);
        run.await(lost ? "Failed" : "Succeeded", lost ? "runner_lost" : "");
        assertThat(open.phase())
                .isEqualTo(run.status().path("phase").asText())
                .isEqualTo(Auditor.predicate(org.viewer().json(open.path() + "/receipt"))
                        .at("/run/phase")
                        .asText());
        tally.merge("runs " + open.phase(), 1, Integer::sum);

        JsonNode events = run.events();
        List<String> requested = ids(events, "capability.requested");
        List<String> dispatched = ids(events, "sandbox.exec.started");
        assertThat(requested).doesNotHaveDuplicates().isSubsetOf(open.told().keySet());
        assertThat(dispatched).doesNotHaveDuplicates();
        assertThat(ids(events, "sandbox.exec.finished")).as("one outcome each").isEqualTo(requested);

        var marked = new ArrayList<String>();
        open.told().forEach((id, result) -> {
            String what = open.name() + "/" + id;
            String outcome = result.path("reason").asText(result.has("op") ? "ok" : "refused");
            tally.merge(outcome, 1, Integer::sum);
            boolean sent = requests.contains("POST /slow/" + what);
            assertThat(!sent || dispatched.contains(id))
                    .as("%s was on record before it was sent", what)
                    .isTrue();
            if (requested.contains(id)) {
                assertThat(org.viewer().json(open.path() + "/operations/" + id))
                        .as(what)
                        .isEqualTo(result);
            } else {
                assertThat(lost && !outcome.equals("ok"))
                        .as("%s is not in the ledger: %s", what, result)
                        .isTrue();
            }
            if (!outcome.equals("ok")) {
                assertThat(lost || Set.of("outcome_unknown", "storage_full").contains(outcome))
                        .as("%s: %s", what, result)
                        .isTrue();
            } else if (result.path("op").asText().equals("http_request")) {
                assertThat(sent).as("%s reached the upstream", what).isTrue();
            } else {
                marked.add(id);
                checkTrace(result, marked, dispatched);
            }
        });
    }

    /** A command prints the marks of all that ran before it, and its own. */
    private void checkTrace(JsonNode result, List<String> succeeded, List<String> dispatched) {
        String trace = result.path("stdout").asText();
        assertThat(trace.lines().toList())
                .doesNotHaveDuplicates()
                .containsSubsequence(succeeded)
                .isSubsetOf(dispatched);
        assertThat(org.artifact(result.at("/artifacts/0/hash").asText()))
                .asString(UTF_8)
                .isEqualTo(trace);
    }

    private static List<String> ids(JsonNode events, String type) {
        return Json.texts(Json.tree(Json.where(events, "type", type)), "operationId");
    }
}
