package dev.paddock.e2e.evidence;

import static dev.paddock.e2e.evidence.Auditor.paddock;
import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Operations.python;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Api;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.User;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How much an Org may keep, and for how long. */
@ClusterTest
class CustodyIT {
    private static final JsonNode WRITE = op("artifact_write", "{path: outputs/a, content: kept}");

    @Test
    void retentionRemovesFinishedRunsAndGivesTheirRoomBack(TestOrg org) {
        org.set("limits: {storage: 1Mi}").withToolbox();
        Run old = org.run(writeRandomBytes()).awaitSuccess();
        String hash = old.status().at("/artifacts/0/hash").asText();
        org.run(writeRandomBytes()).await("Failed", "storage_full");
        assertThat(download(org, hash)).isEqualTo(200);

        org.set("retention: 1s").apply();
        eventually("the artifact to go").until(() -> download(org, hash) == 404);
        org.resource().patch("spec: {retention: 400d}");

        org.run(writeRandomBytes()).awaitSuccess();
        assertThat(org.viewer().get(old.apiPath() + "/receipt").statusCode()).isEqualTo(404);
        assertThat(new Auditor().audit(org).path("removed").asInt()).isPositive();
        assertThat(org.podsEverSeen()).as("no removed run starts again").hasSize(3);
    }

    @Test
    void erasureLeavesATombstoneAndFreesTheName(TestOrg org) {
        org.withToolbox().run(WRITE).awaitSuccess();
        Run open = org.run("interactive: true").await("Running", "");
        var auditor = new Auditor();
        assertThat(paddock("org", "erase", org.name(), "--yes").failed()).contains(open.name(), "nothing was erased");

        org.resource().delete();
        open.awaitEnd();
        org.resource().awaitGone();
        assertThat(auditor.audit(org).path("runs").asInt())
                .as("records outlive the Org")
                .isEqualTo(2);
        assertThat(org.apply().awaitNotReady().path("message").asText()).contains("adoptData");
        assertThat(paddock("org", "erase", org.name()).failed()).contains("--yes");
        String tombstone = paddock("org", "erase", org.name(), "--yes").succeeded();

        assertThat(auditor.verify(tombstone).succeeded()).contains("its first 2 receipts were removed");
        org.resource().patch("spec: {retention: 400d}");
        org.resource().awaitReady();
        assertThat(download(org, Hashes.of("kept"))).isEqualTo(404);
        org.run(WRITE).awaitSuccess();
        assertThat(download(org, Hashes.of("kept"))).isEqualTo(200);
        JsonNode audit = auditor.audit(org);
        assertThat(Stream.of("runs", "tombstones", "removed")
                        .map(field -> audit.path(field).asInt()))
                .containsExactly(1, 1, 2);
    }

    @Test
    void noRoleInAnOrgErasesBacksUpOrRestores(TestOrg org) {
        Kube.create(org.object()).awaitReady();
        Resource account = org.serviceAccount("cluster-admin");
        User.of(account).awaitRight("delete", "sandboxruns.paddock.dev", org.namespace());
        var api = new Api(TestOrg.token(account, "paddock"));

        assertThat(api.get("/v1/keys").statusCode()).isEqualTo(200);
        assertThat(new Api("").get("/v1/keys").statusCode()).isEqualTo(401);
        assertThat(api.get("/v1/backup").statusCode()).isEqualTo(403);
        for (String path : List.of("/v1/orgs/" + org.name() + "/erase", "/v1/restore", "/v1/resume")) {
            assertThat(Post.to(api, path, yaml("")).statusCode()).as(path).isEqualTo(403);
        }
    }

    private static JsonNode writeRandomBytes() {
        return python("import os; open('outputs/a', 'wb').write(os.urandom(700_000))");
    }

    private static int download(TestOrg org, String hash) {
        return org.viewer().get("/v1/orgs/" + org.name() + "/artifacts/" + hash).statusCode();
    }
}
