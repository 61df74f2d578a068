package dev.paddock.operator.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.core.Json;
import io.fabric8.kubernetes.api.model.Pod;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Among them are states that only a node with cgroup v2, or a late eviction, brings about. */
class PodStateTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            out_of_memory  | {"phase": "Failed", "containerStatuses": [{"state": {"terminated": {"reason": "OOMKilled", "exitCode": 137}}}]}
            workspace_full | {"phase": "Failed", "reason": "Evicted", "message": "Usage of EmptyDir volume \\"workspace\\" exceeds the limit \\"1Gi\\". "}
            workspace_full | {"phase": "Failed", "reason": "Evicted", "message": "Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. "}
            workspace_full | {"phase": "Failed", "reason": "Evicted", "message": "Container runner exceeded its local ephemeral storage limit \\"1Gi\\". "}
            runner_lost    | {"phase": "Failed", "reason": "Evicted", "message": "The node was low on resource: ephemeral-storage. "}
            runner_lost    | {"phase": "Failed", "reason": "Evicted", "message": "The node was low on resource: memory. "}
            runner_lost    | {"phase": "Succeeded", "containerStatuses": [{"state": {"terminated": {"reason": "Completed", "exitCode": 0}}}]}
            none           | {"phase": "Running", "containerStatuses": [{"state": {"running": {}}}]}
            none           | {"phase": "Pending"}
            """)
    void endingHasItsTrueReason(String reason, String status) {
        assertThat(PodState.ending(pod(status))
                        .map(ending -> ending.reason().toString())
                        .orElse("none"))
                .isEqualTo(reason);
    }

    @Test
    void obstacleIsInThePodsOwnWords() {
        assertThat(PodState.obstacle(pod("""
                {"containerStatuses": [{"state": {"waiting": {"reason": "ErrImagePull", "message": "not found"}}}]}""")))
                .hasValueSatisfying(obstacle -> assertThat(obstacle.message()).endsWith("ErrImagePull: not found"));
        assertThat(PodState.obstacle(pod("""
                {"containerStatuses": [{"state": {"waiting": {"reason": "ContainerCreating"}}}]}"""))).isEmpty();
    }

    private static Pod pod(String status) {
        return Json.read("{\"metadata\": {\"name\": \"a\"}, \"status\": " + status + "}", Pod.class);
    }
}
