package dev.paddock.e2e.evidence;

import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import java.nio.file.Path;
import java.util.List;

/** The release on an empty store of a test's own. Closing it gives the release its volume back, as that was. */
public final class ScratchRelease implements AutoCloseable {
    private static final String PODS = "/api/v1/namespaces/" + Release.NAMESPACE + "/pods";

    private final Path folder = Env.scratch();
    private final String volume;
    private final Path files;
    private boolean postgres;

    private ScratchRelease(boolean onDisk) {
        assumeTrue(LocalNode.exists(), "not the local cluster");
        assumeTrue(
                Release.DEPLOYMENT
                        .get()
                        .at("/spec/template/spec/volumes")
                        .toString()
                        .contains("persistentVolumeClaim"),
                "the release is not on its volume");
        String name = new Resource("v1", "PersistentVolumeClaim", Release.NAMESPACE, "paddock-data")
                .get()
                .at("/spec/volumeName")
                .asText();
        volume = new Resource("v1", "PersistentVolume", "", name)
                .get()
                .at("/spec/local/path")
                .asText();
        LocalNode.stores("remove");
        Release.stop();
        if (onDisk) {
            LocalNode.mounts("mount", "--bind", folder.toString(), volume);
        } else {
            LocalNode.mounts("mount", "-t", "tmpfs", "-o", "size=128m", "scratch", volume);
        }
        files = onDisk ? folder : LocalNode.file(volume);
        Release.DEPLOYMENT.patch("spec: {replicas: 1}");
        awaitActive();
    }

    /** Small enough to fill. */
    static ScratchRelease inMemory() {
        return new ScratchRelease(false);
    }

    public static ScratchRelease onDisk() {
        return new ScratchRelease(true);
    }

    public Path file(String name) {
        return files.resolve(name);
    }

    /** Upgrades to two replicas on an empty PostgreSQL and S3, unless that was done. */
    public void moveToPostgres() {
        if (postgres) {
            return;
        }
        LocalNode.stores("start", "postgres");
        LocalNode.stores("start", "s3");
        postgres = true;
        Release.upgrade(Json.parse(LocalNode.stores("values"))
                .propertyStream()
                .map(value -> value.getKey() + "=" + value.getValue())
                .toArray(String[]::new));
        awaitActive();
    }

    /** The pod that the Services lead to, once it answers and any standby is ready. */
    public JsonNode awaitActive() {
        int replicas = postgres ? 2 : 1;
        eventually(replicas + " ready replicas").until(() -> ready("").size() == replicas);
        Release.awaitApi();
        return eventually("one active replica")
                .until(this::active, pods -> pods.size() == 1)
                .getFirst();
    }

    List<JsonNode> active() {
        return ready(postgres ? "?labelSelector=paddock.dev/role=active" : "");
    }

    /** SIGKILL. The pod goes too, so that no back-off delays the next, and a standby has to take over. */
    public void kill(JsonNode pod) {
        ProcessHandle process = LocalNode.process(pod);
        LocalNode.signal(process, "KILL");
        Kube.client().raw(Resource.of(pod).path(), "DELETE", "{\"gracePeriodSeconds\": 0}");
    }

    public static String log(JsonNode pod) {
        return Kube.client()
                .pods()
                .inNamespace(Release.NAMESPACE)
                .withName(Resource.of(pod).name())
                .getLog();
    }

    private static List<JsonNode> ready(String query) {
        return Kube.get(PODS + query)
                .path("items")
                .valueStream()
                .filter(pod -> !pod.path("metadata").has("deletionTimestamp")
                        && Resource.condition(pod, "Ready")
                                .path("status")
                                .asText()
                                .equals("True"))
                .<JsonNode>map(pod -> ((ObjectNode) pod).put("apiVersion", "v1").put("kind", "Pod"))
                .toList();
    }

    @Override
    public void close() {
        Release.stop();
        LocalNode.mounts("umount", "--lazy", volume);
        Command.run("rm", "-r", folder.toString()).succeeded();
        postgres = false;
        Release.upgrade(
                "replicas=1",
                "postgres={\"url\":\"\",\"secretName\":\"\"}",
                "s3={\"endpoint\":\"\",\"bucket\":\"\",\"secretName\":\"\"}");
        LocalNode.stores("remove");
        awaitActive();
    }
}
