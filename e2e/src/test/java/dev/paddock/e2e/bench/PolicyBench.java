package dev.paddock.e2e.bench;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.User;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What rules and approvals add to an operation. Results are timed by the ledger, so the clocks must agree. */
@DisruptiveTest
@ExtendWith(Report.Extension.class)
class PolicyBench {

    private static final int WARM_UP_RUNS = 3;
    private static final int RUNS = 9;
    private static final int WARM_UP_APPROVALS = 30;
    private static final int APPROVALS = 50;

    @Test
    void aHundredRules(TestOrg ruled, TestOrg free, Report report) {
        List<String> conditions = List.of(
                "op == \"exec_argv\" && args.argv[0] == \"tool%d\"",
                "op == \"http_request\" && args.path.startsWith(\"/payroll/%d\")",
                "op == \"exec_argv\" && args.argv.exists(a, a.matches(\"^--force%d\"))",
                "size > 1000000 + %d");
        ruled.set(IntStream.range(0, 100)
                        .mapToObj(i -> "{name: r%d, when: '%s', effect: Deny}"
                                .formatted(
                                        i, conditions.get(i % conditions.size()).formatted(i)))
                        .collect(joining(", ", "policy: {rules: [", "]}")))
                .withToolbox();
        free.withToolbox();
        var with = new ArrayList<Duration>();
        var without = new ArrayList<Duration>();
        for (int i = 0; i < WARM_UP_RUNS + RUNS; i++) {
            with.add(timePerOperation(ruled));
            without.add(timePerOperation(free));
        }

        report.add(
                "exec_argv under 100 rules",
                Samples.of(with.subList(WARM_UP_RUNS, with.size())),
                "no rules",
                Samples.of(without.subList(WARM_UP_RUNS, without.size())),
                1 / 1.05);
    }

    private static Duration timePerOperation(TestOrg org) {
        List<Instant> results = resultTimes(org.run(times(100, exec("true"))));
        return Duration.between(results.getFirst(), results.getLast()).dividedBy(results.size() - 1);
    }

    @Test
    void fromPatchToResult(TestOrg org, Report report) {
        org.set("policy: {rules: [{name: all, when: 'true', effect: RequireApproval}]}")
                .withToolbox();
        User approver = org.approver();
        int count = WARM_UP_APPROVALS + APPROVALS;
        Run run = org.run(times(count, op("artifact_list", "")));
        var patches = new ArrayList<Instant>();
        var watched = new ArrayList<Duration>();
        for (int number = 1; number <= count; number++) {
            Resource grant = run.awaitGrant(number);

            var decided = new CompletableFuture<Instant>();
            try (var _ = grant.watch(seen -> {
                if (seen.path("spec").has("decision")) {
                    decided.complete(Instant.now());
                }
            })) {
                patches.add(Instant.now());
                assertThat(approver.decide(grant, "Approved")).isEmpty();
                watched.add(Duration.between(
                        patches.getLast(),
                        decided.orTimeout(1, TimeUnit.MINUTES).join()));
            }
        }
        List<Instant> results = resultTimes(run);

        report.add(
                "Approver's patch to the result",
                Samples.of(IntStream.range(WARM_UP_APPROVALS, count)
                        .mapToObj(i -> Duration.between(patches.get(i), results.get(i)))
                        .toList()),
                "patch to watch",
                Samples.of(watched.subList(WARM_UP_APPROVALS, count)),
                1 / 6.0);
    }

    private static JsonNode[] times(int count, JsonNode operation) {
        return Collections.nCopies(count, operation).toArray(JsonNode[]::new);
    }

    private static List<Instant> resultTimes(Run run) {
        return Json.where(run.awaitSuccess().events(), "type", "sandbox.exec.finished").stream()
                .map(entry -> Instant.parse(entry.path("time").asText()))
                .toList();
    }
}
