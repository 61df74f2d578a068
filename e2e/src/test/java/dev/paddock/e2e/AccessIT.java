package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Api;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Who may read a run's records over the HTTP API. */
@ClusterTest
class AccessIT {

    @Test
    void apiServesRecordsOnlyToAViewerOfThatOrg(TestOrg org, TestOrg other) {
        Run run = org.withToolbox()
                .run(op("artifact_write", "{path: outputs/a, content: private}"))
                .awaitSuccess();
        other.apply().awaitReady();
        String artifact = "/artifacts/" + Hashes.of("private");
        var forTheApiServer = new Api(TestOrg.token(org.serviceAccount("paddock-viewer")));
        var unbound = new Api(TestOrg.token(org.serviceAccount(), "paddock"));

        for (String path :
                List.of(run.apiPath() + "/events", run.apiPath() + "/artifacts", "/v1/orgs/" + org.name() + artifact)) {
            assertThat(org.viewer().get(path).statusCode()).isEqualTo(200);
            assertProblem(new Api("").get(path), 401);
            assertProblem(new Api("not-a-token").get(path), 401);
            assertProblem(forTheApiServer.get(path), 401);
            assertProblem(unbound.get(path), 403);
            assertProblem(other.viewer().get(path), 403);
        }
        assertProblem(other.viewer().get("/v1/orgs/" + other.name() + artifact), 404);
        assertProblem(org.viewer().get("/v1/orgs/" + org.name() + "/runs/absent/events"), 404);
    }

    @Test
    void eventsComeInPages(TestOrg org) {
        Run run = org.withToolbox().run(exec("true")).awaitSuccess();
        List<String> all = Json.texts(run.events(), "hash");

        JsonNode first = org.viewer().json(run.apiPath() + "/events?limit=2");
        JsonNode rest = org.viewer()
                .json(run.apiPath() + "/events?after=" + first.path("next").asText());

        assertThat(Json.texts(first.path("items"), "hash")).isEqualTo(all.subList(0, 2));
        assertThat(Json.texts(rest.path("items"), "hash")).isEqualTo(all.subList(2, all.size()));
        assertThat(rest.hasNonNull("next")).isFalse();
        assertProblem(org.viewer().get(run.apiPath() + "/events?limit=-1"), 400);
    }

    private static void assertProblem(HttpResponse<byte[]> response, int status) {
        assertThat(response.statusCode()).as("%s", response.uri()).isEqualTo(status);
        assertThat(response.headers().firstValue("Content-Type").orElseThrow()).startsWith("application/problem+json");
        assertThat(Json.parse(new String(response.body(), UTF_8)).path("status").asInt())
                .isEqualTo(status);
    }
}
