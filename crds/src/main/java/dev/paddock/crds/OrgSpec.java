package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(value = "unchanged(__namespace__)", message = "spec.namespace is immutable")
public record OrgSpec(
        @JsonPropertyDescription(
                "The Org's namespace; org-<name> if left out. An existing one must carry the label paddock.dev/org=<name>. Immutable.")
        @Pattern(Api.DNS_LABEL)
        @Nullable
        String namespace,

        @JsonPropertyDescription(
                "Manifests must be signed for this environment. Only development allows the dangerous modes and self-approval.")
        @Default("production")
        @SchemaFrom(type = Environment.class)
        String environment,

        @JsonPropertyDescription("Who may sign this Org's manifests. Removing a signer ends the runs that rest on it.")
        @Size(max = 32)
        @Nullable
        List<Signer> signers,

        @JsonPropertyDescription("Hashes that must not run. Adding one ends the affected runs.") @Nullable
        Revoked revoked,

        @JsonPropertyDescription("True ends every run and starts none.") @Nullable
        Boolean suspend,

        @JsonPropertyDescription(
                "Earlier policies that manifests may still be signed for, so that a policy change is not an outage.")
        @Size(max = 32)
        @Nullable
        List<AcceptedPolicy> acceptedPolicyHashes,

        @JsonPropertyDescription("Rules, tools and redaction. Manifests are signed for its hash.")
        @SchemaFrom(type = PolicySchema.class)
        @Nullable
        JsonNode policy,

        @JsonPropertyDescription("How operations wait for approval.") @Nullable
        Approvals approvals,

        @JsonPropertyDescription("What the Org's runs may use.") @Nullable
        Limits limits,

        @JsonPropertyDescription("Where and how runner pods run.") @Nullable
        Pods pods,

        @JsonPropertyDescription("False keeps excerpts of output out of run statuses. The default is true.") @Nullable
        Boolean statusExcerpts,

        @JsonPropertyDescription(
                "How long the ledger and artifacts of a finished run are kept, such as 400d. For ever if left out.")
        @Pattern(Api.DURATION)
        @Nullable
        String retention,

        @JsonPropertyDescription("True gives this Org the ledger and artifacts of an earlier Org of the same name.")
        @Nullable
        Boolean adoptData) {

    @JsonInclude(JsonInclude.Include.NON_NULL)
    @ValidationRule(
            value = "has(self.publicKey) != has(self.keyless)",
            message = "a signer has either publicKey or keyless")
    public record Signer(
            @JsonPropertyDescription("The name that a manifest's status.signedBy shows.") @Required @Pattern(Api.NAME)
            String name,

            @JsonPropertyDescription("An ECDSA or RSA public key in PEM form, as in cosign.pub.")
            @Size(max = 8192)
            @Nullable
            String publicKey,

            @JsonPropertyDescription("A Sigstore identity.") @Nullable
            Keyless keyless) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    @ValidationRule(
            value = "has(self.subject) != has(self.subjectRegExp)",
            message = "a keyless signer has either subject or subjectRegExp")
    public record Keyless(
            @JsonPropertyDescription("The OIDC issuer.") @Required
            String issuer,

            @JsonPropertyDescription("The identity in the certificate.") @Nullable
            String subject,

            @JsonPropertyDescription("An RE2 pattern that must match the whole identity.") @Nullable
            String subjectRegExp,

            @JsonPropertyDescription("The Sigstore trusted root as JSON text, which \"paddock trusted-root\" prints.")
            @Required
            String trustedRoot) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Revoked(
            @JsonPropertyDescription("Manifests, by status.manifestHash.") @Nullable
            List<String> manifestHashes,

            @JsonPropertyDescription("Runner images, by digest.") @Nullable
            List<String> runnerHashes) {}

    public record AcceptedPolicy(
            @JsonPropertyDescription("The earlier status.policyHash.") @Required @Pattern(Api.DIGEST)
            String hash,

            @JsonPropertyDescription("When it stops being accepted, in RFC 3339 form.") @Required @Pattern(Api.TIME)
            String until) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Approvals(
            @JsonPropertyDescription("How long an operation waits before it is denied. The default is 1h.")
            @Pattern(Api.DURATION)
            @Nullable
            String timeout,

            @JsonPropertyDescription("Where a signed notice of each waiting operation is sent.") @Nullable
            Webhook webhook) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Webhook(
            @JsonPropertyDescription("The URL to post to. http:// is allowed only inside policy.privateRanges.")
            @Required
            @Pattern("^https?://")
            String url,

            @JsonPropertyDescription("CA certificates in PEM form, if the server's is not public.") @Nullable
            String caBundle,

            @JsonPropertyDescription("The key with which notices are signed.") @Required
            KeyRef secretKeyRef) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Limits(
            @JsonPropertyDescription("Runs beyond this number wait in order. The default is 50.")
            @Min(1)
            @Max(100_000)
            @Nullable
            Integer maxConcurrentRuns,

            @JsonPropertyDescription("CPU for each run. The default is 1.") @Nullable
            Quantity cpu,

            @JsonPropertyDescription("Memory for each run. The default is 512Mi.") @Nullable
            Quantity memory,

            @JsonPropertyDescription("Disk for each run. The default is 1Gi.") @Nullable
            Quantity workspace,

            @JsonPropertyDescription("Processes and threads for each run. The default is 128.")
            @Min(2)
            @Max(1_000_000)
            @Nullable
            Integer processes,

            @JsonPropertyDescription("Artifacts of the whole Org. The default is 10Gi.") @Nullable
            Quantity storage,

            @JsonPropertyDescription(
                    "Requests to the HTTP API and MCP, from all callers together. The default is 5000.")
            @Min(1)
            @Max(1_000_000)
            @Nullable
            Integer requestsPerSecond) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Pods(
            @JsonPropertyDescription("A RuntimeClass, such as one for Kata Containers. Its kernel needs Landlock.")
            @Nullable
            String runtimeClassName,

            @JsonPropertyDescription("Labels that a node must have.") @Nullable
            Map<String, String> nodeSelector,

            @JsonPropertyDescription("Taints that runner pods tolerate.") @Nullable
            List<Toleration> tolerations,

            @JsonPropertyDescription("Secrets in the Org's namespace for pulling runner images.") @Nullable
            List<PullSecret> imagePullSecrets,

            @JsonPropertyDescription(
                    "A seccomp profile on the nodes, relative to the kubelet's seccomp folder. Default: the runtime's.")
            @Nullable
            String seccompProfile) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Toleration(
            @JsonPropertyDescription("The taint's key.") @Nullable
            String key,

            @JsonPropertyDescription("Exists or Equal.") @Pattern("^(Exists|Equal)$") @Nullable
            String operator,

            @JsonPropertyDescription("The taint's value.") @Nullable
            String value,

            @JsonPropertyDescription("NoSchedule, PreferNoSchedule or NoExecute.")
            @Pattern("^(NoSchedule|PreferNoSchedule|NoExecute|)$")
            @Nullable
            String effect,

            @JsonPropertyDescription("How long a NoExecute taint is tolerated.") @Nullable
            Long tolerationSeconds) {}

    public record PullSecret(
            @JsonPropertyDescription("The Secret's name.") @Required
            String name) {}
}
