package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;

/** The schema of {@code RunnerManifest.spec.manifest}. It is signed, so it never gets a default and never loses a field. */
@ValidationRule(
        value = "timestamp(self.expiresAt) > timestamp(self.createdAt)",
        message = "expiresAt must be after createdAt")
record ManifestSchema(
        @JsonPropertyDescription("The Org that it is signed for.") @Required @Pattern(Api.DNS_LABEL)
        String org,

        @JsonPropertyDescription("The RunnerManifest's own name.") @Required @Size(min = 1, max = 63)
        String name,

        @JsonPropertyDescription("The Org's environment.") @Required
        Environment environment,

        @JsonPropertyDescription("A version of your choice. Quote it if it looks like a number.")
        @Required
        @Size(min = 1, max = 128)
        String runnerVersion,

        @JsonPropertyDescription("The runner image, by digest. The digest is the runner hash.")
        @Required
        @Size(max = 512)
        @ValidationRule(
                value = "self.matches('^[^@ ]+@sha256:[0-9a-f]{64}$')",
                message = "name the image by its digest, as REPOSITORY@sha256:...; a tag alone is refused")
        String image,

        @JsonPropertyDescription("The Org's status.policyHash.") @Required @Pattern(Api.DIGEST)
        String policyHash,

        @JsonPropertyDescription("The hash of the agent's prompts. It is recorded, and grants nothing.")
        @Pattern(Api.DIGEST)
        String promptBundleHash,

        @JsonPropertyDescription("The version of the ledger's events: v1.") @Required @Pattern("^v1$")
        String eventSchemaVersion,

        @JsonPropertyDescription("The operations that runs may ask for.") @Size(max = 16)
        List<Op> allowedOps,

        @JsonPropertyDescription("The image's executables that exec_argv may start.") @Size(max = 256)
        List<String> allowedExecutables,

        @JsonPropertyDescription("The tools of the Org's policy that runs may call.") @Size(max = 256)
        List<String> allowedTools,

        @JsonPropertyDescription("The hosts that runs may reach through the gateway.") @Size(max = 256)
        List<String> allowedDomains,

        @JsonPropertyDescription("The modes that runs may name.") @Size(max = 16)
        List<Mode> sandboxModes,

        @JsonPropertyDescription("The most network that an operation may ask for: off, proxy-only, allowlist or full.")
        @Required
        JsonNode networkPolicy,

        @JsonPropertyDescription("How long a run may last, not counting waits for approval.")
        @Required
        @Min(1)
        @Max(MAX_MILLIS)
        Long maxRuntimeMs,

        @JsonPropertyDescription("How much one operation may print or read.") @Required @Min(1) @Max(MAX_BYTES)
        Long maxOutputBytes,

        @JsonPropertyDescription("When it becomes valid, in RFC 3339 form.")
        @Required
        @Pattern(Api.TIME)
        @Size(max = 40)
        String createdAt,

        @JsonPropertyDescription("When it stops starting runs, in RFC 3339 form.")
        @Required
        @Pattern(Api.TIME)
        @Size(max = 40)
        String expiresAt,

        @JsonPropertyDescription("How long runs in flight may go on after expiresAt. The default is maxRuntimeMs.")
        @Min(0)
        @Max(MAX_MILLIS)
        Long graceMs) {

    private static final double MAX_MILLIS = 366 * 86_400_000d;
    private static final double MAX_BYTES = 1L << 40;

    enum Op {
        @JsonProperty("artifact_read")
        ARTIFACT_READ,
        @JsonProperty("artifact_write")
        ARTIFACT_WRITE,
        @JsonProperty("artifact_list")
        ARTIFACT_LIST,
        @JsonProperty("exec_argv")
        EXEC_ARGV,
        @JsonProperty("http_request")
        HTTP_REQUEST,
        @JsonProperty("browser_step")
        BROWSER_STEP
    }
}
