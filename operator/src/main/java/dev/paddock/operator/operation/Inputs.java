package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.INPUT_NOT_FOUND;
import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.TOO_LARGE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.Digest;
import dev.paddock.core.Text;
import dev.paddock.core.operation.ManifestCheck;
import dev.paddock.core.operation.WorkspacePath;
import dev.paddock.crds.KeyRef;
import dev.paddock.crds.RunSpec;
import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Batch;
import dev.paddock.operator.artifact.Blob;
import dev.paddock.operator.gateway.Content;
import dev.paddock.operator.kube.Clients;
import dev.paddock.operator.ledger.Artifact;
import dev.paddock.operator.trust.Admitted;
import dev.paddock.operator.trust.OrgView;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;

/** Finds a run's inputs, and keeps each as an artifact so that the record shows exactly what went in. */
@Singleton
final class Inputs {
    /** Close it once the ledger has recorded the artifacts. */
    record Resolved(SequencedMap<WorkspacePath, Content> contents, List<Artifact> artifacts, Batch batch)
            implements AutoCloseable {
        @Override
        public void close() {
            batch.close();
        }
    }

    private final KubernetesClient client;
    private final ArtifactStore store;

    Inputs(KubernetesClient client, ArtifactStore store) {
        this.client = client;
        this.store = store;
    }

    /** The inputs by their paths, or a refusal of a path that can't be. */
    static SequencedMap<WorkspacePath, RunSpec.Input> paths(RunSpec spec) {
        var paths = new LinkedHashMap<WorkspacePath, RunSpec.Input>();
        for (RunSpec.Input input : requireNonNullElse(spec.inputs(), List.<RunSpec.Input>of())) {
            WorkspacePath path = WorkspacePath.parse(input.path());
            if (path.equals(WorkspacePath.ROOT) || ManifestCheck.WRITABLE_FOLDERS.contains(path.top())) {
                throw INVALID_REQUEST
                        .because("inputs are read-only files, so none can be %s; put it under inputs/"
                                .formatted(Text.quoted(input.path())))
                        .exception();
            }
            for (WorkspacePath other : paths.keySet()) {
                if (path.startsWith(other) || other.startsWith(path)) {
                    throw INVALID_REQUEST
                            .because("the inputs %s and %s overlap; give each a path of its own"
                                    .formatted(Text.quoted(other.toString()), Text.quoted(input.path())))
                            .exception();
                }
            }
            paths.put(path, input);
        }
        return paths;
    }

    /** Refuses as {@code input_not_found} while one is missing. */
    Resolved resolve(Run run, Admitted admitted) {
        OrgView org = admitted.org();
        var resolved =
                new Resolved(new LinkedHashMap<>(), new ArrayList<>(), store.batch(org.name(), org.storageBytes()));
        try {
            var configMaps = new HashMap<String, ConfigMap>();
            paths(run.spec()).forEach((path, input) -> {
                Blob blob = input.artifactRef() != null
                        ? stored(resolved.batch(), org, Digest.parse(input.artifactRef()))
                        : resolved.batch()
                                .add(
                                        input.configMapKeyRef() != null
                                                ? value(org.namespace(), input.configMapKeyRef(), configMaps)
                                                : requireNonNullElse(input.text(), "")
                                                        .getBytes(UTF_8));
                resolved.contents().put(path, new Content(blob.size(), out -> store.copy(org.name(), blob, out)));
                resolved.artifacts().add(Artifacts.file(run, null, Artifact.INPUT, path.toString(), blob));
            });
            long total = resolved.contents().values().stream()
                    .mapToLong(Content::size)
                    .sum();
            if (total > admitted.limits().workspaceBytes()) {
                throw TOO_LARGE
                        .because("the inputs have %d bytes, but the workspace holds %d; raise its limit"
                                .formatted(total, admitted.limits().workspaceBytes()))
                        .exception();
            }
            resolved.batch().publish();
            return resolved;
        } catch (RuntimeException e) {
            resolved.close();
            throw e;
        }
    }

    private static Blob stored(Batch batch, OrgView org, Digest hash) {
        return batch.find(hash)
                .orElseThrow(() -> INPUT_NOT_FOUND
                        .because("Org %s has no artifact %s; upload it".formatted(org.name(), hash))
                        .exception());
    }

    private byte[] value(String namespace, KeyRef ref, Map<String, ConfigMap> read) {
        Optional<ConfigMap> configMap;
        try {
            configMap = Optional.ofNullable(read.computeIfAbsent(
                    ref.name(),
                    name -> client.configMaps()
                            .inNamespace(namespace)
                            .withName(name)
                            .get()));
        } catch (KubernetesClientException e) {
            throw INPUT_NOT_FOUND
                    .because("the ConfigMap %s could not be read: %s".formatted(ref.name(), Clients.cause(e)))
                    .exception();
        }
        return configMap
                .map(found -> found.getData().get(ref.key()))
                .map(text -> text.getBytes(UTF_8))
                .or(() -> configMap
                        .map(found -> found.getBinaryData().get(ref.key()))
                        .map(Base64.getDecoder()::decode))
                .orElseThrow(() -> INPUT_NOT_FOUND
                        .because("namespace %s has no ConfigMap %s with the key %s; create it"
                                .formatted(namespace, ref.name(), ref.key()))
                        .exception());
    }
}
