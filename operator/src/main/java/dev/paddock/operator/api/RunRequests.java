package dev.paddock.operator.api;

import static dev.paddock.core.Reason.TOO_LARGE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Fields;
import dev.paddock.core.Json;
import dev.paddock.crds.Api;
import dev.paddock.crds.RunSpec;
import dev.paddock.crds.SandboxRun;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.operation.Runs;
import dev.paddock.operator.trust.Catalog;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Creates and stops runs for a caller, after asking Kubernetes what admission would have asked about them. */
@Singleton
public final class RunRequests {
    private static final int MAX_RESOURCE_BYTES = 1 << 20;
    private static final int MAX_ITEMS = 100;
    private static final long DEFAULT_TTL_SECONDS = 3600;

    private final KubernetesClient client;
    private final Catalog catalog;
    private final Runs runs;
    private final RunLookup lookup;

    RunRequests(KubernetesClient client, Catalog catalog, Runs runs, RunLookup lookup) {
        this.client = client;
        this.catalog = catalog;
        this.runs = runs;
        this.lookup = lookup;
    }

    /** Takes a spec or a whole SandboxRun, from a visit with the right to create one. The API server judges the spec. */
    public FoundRun create(Visit visit, ObjectNode body) {
        ObjectNode resource = resource(visit, body);
        ObjectNode spec = resource.withObjectProperty("spec");
        demandRights(visit, spec);
        spec.put("requestedBy", visit.caller().username());
        if (!spec.hasNonNull("ttlSecondsAfterFinished")) {
            spec.put("ttlSecondsAfterFinished", DEFAULT_TTL_SECONDS);
        }
        visit.trace()
                .annotate((name, value) ->
                        resource.withObject("/metadata/annotations").put(name, value));
        byte[] bytes = Json.bytes(resource);
        if (bytes.length > MAX_RESOURCE_BYTES) {
            throw TOO_LARGE
                    .because(
                            "a run may have at most 1 MiB; upload its inputs as artifacts, and name them in artifactRef")
                    .exception();
        }
        // A deleted Org's records can still be read, but it takes no runs.
        catalog.orgOf(visit.namespace());
        try {
            String created = client.raw(
                    "/apis/%s/%s/namespaces/%s/sandboxruns?fieldValidation=Strict"
                            .formatted(Api.GROUP, Api.VERSION, visit.namespace()),
                    "POST",
                    new String(bytes, UTF_8));
            return FoundRun.of(runs.accept(client.getKubernetesSerialization().unmarshal(created, SandboxRun.class)));
        } catch (KubernetesClientException e) {
            if (e.getCode() == 409 && spec.hasNonNull("idempotencyKey")) {
                return repeated(visit, resource.at("/metadata/name").asText(), spec);
            }
            throw e;
        }
    }

    /** Sets {@code cancel} or {@code close} on the resource, where a later operator finds it too. */
    public void stop(Visit visit, FoundRun found, String field) {
        visit.demand("patch", "sandboxruns", found.name());
        found.live().ifPresent(run -> {
            ObjectNode patch = Json.object();
            patch.putObject("metadata").put("uid", run.id());
            patch.putObject("spec").put(field, true);
            runs.obey(
                    run,
                    client.resource(run.resource()).patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString()));
        });
    }

    private FoundRun repeated(Visit visit, String name, ObjectNode spec) {
        Digest asked = Runs.specHash(Json.MAPPER.convertValue(spec, RunSpec.class));
        return lookup.find(visit, name)
                .filter(first ->
                        first.request().map(RunRecord.Request::specHash).equals(Optional.of(asked)))
                .orElseThrow(() -> new Problem(
                        Response.Status.CONFLICT,
                        "run %s exists with another spec or requester; choose another idempotencyKey or name"
                                .formatted(name)));
    }

    private static void demandRights(Visit visit, ObjectNode spec) {
        for (String list : List.of("operations", "inputs")) {
            if (spec.path(list).size() > MAX_ITEMS) {
                throw TOO_LARGE
                        .because("a run's spec may have at most %d %s".formatted(MAX_ITEMS, list))
                        .exception();
            }
        }
        String user = visit.caller().username();
        if (!spec.path("requestedBy").asText(user).equals(user)) {
            throw new Problem(Response.Status.FORBIDDEN, "requestedBy must be your own user name, " + user);
        }
        visit.demand("use", "runnermanifests", spec.path("runnerManifest").asText());
        spec.path("inputs")
                .valueStream()
                .filter(input -> input.hasNonNull("configMapKeyRef"))
                .forEach(input -> visit.caller()
                        .demand(new Right(
                                "get",
                                "",
                                "configmaps",
                                visit.namespace(),
                                input.at("/configMapKeyRef/name").asText())));
    }

    private static ObjectNode resource(Visit visit, ObjectNode body) {
        var fields = new Fields(
                body.has("spec") ? body : Json.object().set("spec", body),
                "",
                "apiVersion",
                "kind",
                "metadata",
                "spec");
        if (!(fields.node("spec").orElse(null) instanceof ObjectNode spec)) {
            throw fields.invalid("spec", "must be an object");
        }
        if (!fields.optionalText("kind").orElse("SandboxRun").equals("SandboxRun")) {
            throw fields.invalid("kind", "must be SandboxRun");
        }
        JsonNode given = fields.node("metadata").orElseGet(Json::object);
        var metadata = new Fields(given, "metadata", "name", "generateName", "namespace", "labels", "annotations");
        if (!metadata.optionalText("namespace").orElse(visit.namespace()).equals(visit.namespace())) {
            throw metadata.invalid(
                    "namespace",
                    "must be %s, that of Org %s, or be left out".formatted(visit.namespace(), visit.org()));
        }
        if (metadata.node("annotations").filter(value -> !value.isObject()).isPresent()) {
            throw metadata.invalid("annotations", "must be an object");
        }
        // A name that follows from the key makes a repeated request find the first one's run, even in a race.
        String seed = spec.path("idempotencyKey").asText(UUID.randomUUID().toString());
        String name = metadata.optionalText("name")
                .orElse(metadata.optionalText("generateName").orElse("run-")
                        + Digest.of(seed.getBytes(UTF_8)).abbreviated());
        if (!RunLookup.NAME.matcher(name).matches()) {
            throw metadata.invalid("name", "must be at most 63 characters: lower-case letters, digits, - and .");
        }
        ObjectNode resource = Json.object()
                .put("apiVersion", fields.optionalText("apiVersion").orElse(Api.GROUP + "/" + Api.VERSION))
                .put("kind", "SandboxRun");
        resource.set("metadata", given.<ObjectNode>deepCopy().put("name", name).without("generateName"));
        return resource.set("spec", spec);
    }
}
