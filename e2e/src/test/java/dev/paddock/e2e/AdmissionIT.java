package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Operations.exec;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.User;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the API server lets users do with runs and grants: the three ClusterRoles, and the admission policies. */
@ClusterTest
class AdmissionIT {

    private static final String CREATE_RUNS = "{apiGroups: [paddock.dev], resources: [sandboxruns], verbs: [create]}";
    private static final String USE_TOOLBOX =
            "{apiGroups: [paddock.dev], resources: [runnermanifests], resourceNames: [toolbox], verbs: [use]}";
    private static final String READ_SOME =
            "{apiGroups: [''], resources: [configmaps], resourceNames: [c1, c2, c3, c4, c5, c6, c7, c8, c9], verbs: [get]}";

    @Test
    void eachClusterRoleGivesItsOwnRightsAndNoOthers(TestOrg org) {
        assertThat(writes(holder(org, "paddock-viewer"), org)).isEmpty();
        assertThat(writes(holder(org, "paddock-agent"), org))
                .containsExactly("use runnermanifests", "create sandboxruns", "patch sandboxruns");
        assertThat(writes(holder(org, "paddock-approver"), org))
                .containsExactly(
                        "create capabilitygrants",
                        "patch capabilitygrants",
                        "delete capabilitygrants",
                        "approve capabilitygrants");
        User all = holder(org, "paddock-viewer", "paddock-agent", "paddock-approver");
        assertThat(List.of("secrets", "configmaps", "pods")).noneMatch(kind -> all.can("get", kind, org.namespace()));
        assertThat(all.can("get", "sandboxruns.paddock.dev", "default")).isFalse();
    }

    @Test
    void runNeedsUseOnItsManifest(TestOrg org) {
        User user = org.user("[%s, %s]".formatted(CREATE_RUNS, USE_TOOLBOX));

        assertThat(user.tryCreate(run(org, ""))).isEmpty();
        assertRefused(user.tryCreate(run(org, "runnerManifest: browser")), "paddock-runs", "use", "browser");
        assertThat(holder(org, "paddock-agent").tryCreate(run(org, "runnerManifest: browser")))
                .isEmpty();
    }

    @Test
    void runNeedsGetOnEveryConfigMapThatItNames(TestOrg org) {
        User user = org.user("[%s, %s, %s]".formatted(CREATE_RUNS, USE_TOOLBOX, READ_SOME));
        User readsAll = org.user("[%s, %s, {apiGroups: [''], resources: [configmaps], verbs: [get]}]"
                .formatted(CREATE_RUNS, USE_TOOLBOX));

        assertThat(user.tryCreate(reading(org, IntStream.range(0, 100).map(i -> i % 8 + 1))))
                .isEmpty();
        for (IntStream names : List.of(IntStream.of(0), IntStream.of(0, 1), IntStream.of(1, 2, 3, 4, 5, 6, 7, 0))) {
            assertRefused(user.tryCreate(reading(org, names)), "paddock-runs", "get on each ConfigMap");
        }
        assertRefused(user.tryCreate(reading(org, IntStream.rangeClosed(1, 9))), "paddock-runs", "more than 8");
        assertThat(readsAll.tryCreate(reading(org, IntStream.range(0, 100)))).isEmpty();
    }

    @Test
    void onlyTheOperatorNamesAnotherRequester(TestOrg org) {
        User agent = holder(org, "paddock-agent");
        ObjectNode forAnother = run(org, "requestedBy: another");

        assertThat(agent.tryCreate(run(org, "requestedBy: '%s'".formatted(agent.name()))))
                .isEmpty();
        assertRefused(agent.tryCreate(forAnother), "paddock-runs", "spec.requestedBy", agent.name());
        assertThat(Kube.kubectl(forAnother, "create", "--dry-run=server", "-f", "-")
                        .failed())
                .as("an administrator")
                .contains("spec.requestedBy");
        assertThat(User.OPERATOR.tryCreate(forAnother)).isEmpty();
        forAnother.withObjectProperty("metadata").put("name", "paddock-admission-probe");
        assertRefused(User.OPERATOR.tryCreate(forAnother), "paddock-runs");
    }

    @Test
    void approverMustSignTheirRunsUnlessTheyMayEditTheOrg(TestOrg org) {
        User approver = holder(org, "paddock-agent", "paddock-approver");

        assertRefused(approver.tryCreate(run(org, "")), "paddock-runs", "must set spec.requestedBy");
        assertThat(approver.tryCreate(run(org, "requestedBy: '%s'".formatted(approver.name()))))
                .isEmpty();
        Kube.kubectl(run(org, ""), "create", "--dry-run=server", "-f", "-").succeeded();
    }

    @Test
    void onlyAnApproverDecidesInTheirOwnNameAndOnce(TestOrg org) {
        User approver = holder(org, "paddock-approver");
        User editor = org.user("[{apiGroups: [paddock.dev], resources: [capabilitygrants], verbs: [patch]}]");
        Resource grant = open(grant(org, "someone"));

        assertRefused(editor.tryPatch(grant, decision("Approved", editor)), "paddock-grants", "verb approve");
        assertRefused(User.OPERATOR.tryPatch(grant, decision("Approved", User.OPERATOR)), "paddock-grants");
        assertRefused(approver.tryPatch(grant, decision("Approved", editor)), "paddock-grants", approver.name());
        assertThat(approver.tryPatch(grant, "spec: {request: {args: other}}")).isPresent();
        assertThat(approver.patch(grant, decision("Denied", approver))).isEmpty();
        assertThat(approver.tryPatch(grant, decision("Approved", approver))).isPresent();
        assertThat(approver.tryPatch(grant, "spec: {decision: null, decidedBy: null}"))
                .isPresent();
        assertThat(editor.tryPatch(grant, "metadata: {labels: {a: b}}")).isEmpty();
    }

    @Test
    void requesterCannotApproveOutsideDevelopment(TestOrg org) {
        User approver = holder(org, "paddock-approver");
        Resource grant = open(grant(org, approver.name()));

        assertRefused(approver.tryPatch(grant, decision("Approved", approver)), "paddock-grants", "someone else");
        assertThat(approver.tryPatch(grant, decision("Denied", approver))).isEmpty();
    }

    @Test
    void grantIsNeitherCopiedNorBornApproved(TestOrg org) {
        User approver = holder(org, "paddock-approver");
        User creator = org.user("[{apiGroups: [paddock.dev], resources: [capabilitygrants], verbs: [create]}]");
        ObjectNode grant = grant(org, "someone");

        assertRefused(approver.tryCreate(grant), "paddock-grants", "only the operator");
        grant.withObjectProperty("spec").put("decision", "Approved").put("decidedBy", approver.name());
        assertRefused(approver.tryCreate(grant), "paddock-grants");
        assertRefused(User.OPERATOR.tryCreate(grant), "paddock-grants");
        assertThat(approver.tryCreate(standing(org, approver))).isEmpty();
        assertRefused(approver.tryCreate(standing(org, creator)), "paddock-grants", "spec.decidedBy");
        assertRefused(creator.tryCreate(standing(org, creator)), "paddock-grants", "verb approve");
    }

    private static User holder(TestOrg org, String... roles) {
        User user = User.of(org.serviceAccount(roles));
        return switch (roles[roles.length - 1]) {
            case "paddock-agent" -> user.awaitRight("create", "sandboxruns.paddock.dev", org.namespace());
            case "paddock-approver" -> user.awaitRight("approve", "capabilitygrants.paddock.dev", org.namespace());
            default -> user.awaitRight("watch", "sandboxruns.paddock.dev", org.namespace());
        };
    }

    private static List<String> writes(User user, TestOrg org) {
        return Stream.of("orgs", "runnermanifests", "sandboxruns", "capabilitygrants")
                .flatMap(kind -> Stream.of("use", "create", "patch", "delete", "approve")
                        .filter(verb -> user.can(verb, kind + ".paddock.dev", org.namespace())
                                || user.can(verb, kind + ".paddock.dev/status", org.namespace()))
                        .map(verb -> verb + " " + kind))
                .toList();
    }

    private static ObjectNode run(TestOrg org, String fields) {
        return org.runObject(fields, exec("true"));
    }

    private static JsonNode reading(TestOrg org, IntStream configMaps) {
        return run(
                org,
                configMaps
                        .mapToObj("{path: a, configMapKeyRef: {name: c%d, key: a}}"::formatted)
                        .collect(joining(", ", "inputs: [", "]")));
    }

    private static ObjectNode grant(TestOrg org, String requester) {
        return org.resource(Resource.PADDOCK, "CapabilityGrant", "grant").with("""
                spec:
                  expiresAt: '2125-01-01T00:00:00Z'
                  request: {run: a, runUid: a, requestedBy: '%s', operationId: a, op: a, args: '{}', why: a, digest: '%s'}
                """.formatted(requester, Hashes.of("")));
    }

    private static Resource open(JsonNode grant) {
        assertThat(User.OPERATOR.create(grant)).isEmpty();
        return Resource.of(grant);
    }

    private static JsonNode standing(TestOrg org, User decider) {
        return org.resource(Resource.PADDOCK, "CapabilityGrant", "standing")
                .with("spec: {when: 'true', expiresAt: '2125-01-01T00:00:00Z', decidedBy: %s}"
                        .formatted(Json.tree(decider.name())));
    }

    private static String decision(String decision, User decider) {
        return "spec: {decision: %s, decidedBy: '%s'}".formatted(decision, decider.name());
    }

    static void assertRefused(Optional<String> refusal, String policy, String... words) {
        assertThat(refusal).isPresent();
        assertThat(refusal.orElseThrow())
                .contains("ValidatingAdmissionPolicy '" + policy + "'")
                .contains(Stream.concat(Stream.of("denied request"), Stream.of(words))
                        .toList());
    }
}
