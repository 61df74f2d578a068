package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Group(Api.GROUP)
@Version(Api.VERSION)
@Categories("paddock")
@JsonClassDescription("A signed, expiring statement of what one kind of agent may do, and in which image.")
@ValidationRule(value = Api.SHORT_NAME_RULE, message = Api.SHORT_NAME_MESSAGE)
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.conditions[?(@.type==\"Ready\")].reason")
@AdditionalPrinterColumn(name = "Signed-By", jsonPath = ".status.signedBy")
@AdditionalPrinterColumn(name = "Expires", jsonPath = ".spec.manifest.expiresAt")
@AdditionalPrinterColumn(name = "Warm", jsonPath = ".status.pool.ready", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Hash", jsonPath = ".status.manifestHash", priority = 1)
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
public final class RunnerManifest extends Resource<RunnerManifest.Spec, RunnerManifest.Status> implements Namespaced {
    private static final long serialVersionUID = 1L;

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Spec(
            @JsonPropertyDescription("The signed part.") @Required @SchemaFrom(type = ManifestSchema.class)
            JsonNode manifest,

            @JsonPropertyDescription(
                    "A Sigstore bundle or a base64 signature over the RFC 8785 form of manifest, as cosign wrote it.")
            @Required
            @Size(max = 262_144)
            String signature,

            @JsonPropertyDescription("Pods that are started before any run needs them. Not signed.") @Nullable
            Pool pool,

            @JsonPropertyDescription("What each run may use, up to the Org's limits. Not signed.") @Nullable
            Resources resources) {}

    public record Pool(
            @JsonPropertyDescription("How many warm pods to keep, up to the Org's maxConcurrentRuns.")
            @Required
            @Min(0)
            @Max(10_000)
            Integer size) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Resources(
            @JsonPropertyDescription("CPU.") @Nullable Quantity cpu,
            @JsonPropertyDescription("Memory.") @Nullable Quantity memory,
            @JsonPropertyDescription("Disk.") @Nullable Quantity workspace,

            @JsonPropertyDescription("Processes and threads.") @Min(2) @Max(1_000_000) @Nullable
            Integer processes) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Status(
            @JsonPropertyDescription("The generation that this status describes.")
            Long observedGeneration,

            @JsonPropertyDescription("The SHA-256 of the RFC 8785 form of spec.manifest.") @Nullable
            String manifestHash,

            @JsonPropertyDescription("The environment, policy, manifest and image in one name.") @Nullable
            String runnerIdentity,

            @JsonPropertyDescription("The Org's signer whose signature verified.") @Nullable
            String signedBy,

            @JsonPropertyDescription("The warm pods.") @Nullable
            PoolStatus pool,

            @JsonPropertyDescription("Ready, Expiring and PoolReady.")
            List<Condition> conditions) {}

    public record PoolStatus(
            @JsonPropertyDescription("How many are wanted.") Integer size,

            @JsonPropertyDescription("How many have registered and wait for a run.")
            Integer ready,

            @JsonPropertyDescription("How many have not registered yet.")
            Integer starting) {}
}
