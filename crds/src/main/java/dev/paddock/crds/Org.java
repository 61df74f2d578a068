package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Group(Api.GROUP)
@Version(Api.VERSION)
@Categories("paddock")
@JsonClassDescription(
        "An organisation: a namespace, the signers that it trusts, and its policy. Whoever may edit it is the root of trust.")
@ValidationRule(
        value = "self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,57}[a-z0-9])?$')",
        message = "metadata.name must be a DNS label of at most 59 characters")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.conditions[?(@.type==\"Ready\")].reason")
@AdditionalPrinterColumn(name = "Namespace", jsonPath = ".status.namespace")
@AdditionalPrinterColumn(name = "Environment", jsonPath = ".spec.environment")
@AdditionalPrinterColumn(name = "Policy", jsonPath = ".status.policyHash", priority = 1)
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
public final class Org extends Resource<OrgSpec, Org.Status> {
    private static final long serialVersionUID = 1L;

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Status(
            @JsonPropertyDescription("The generation that this status describes.")
            Long observedGeneration,

            @JsonPropertyDescription("The Org's namespace.") @Nullable
            String namespace,

            @JsonPropertyDescription("The SHA-256 of the RFC 8785 form of spec.policy. Manifests are signed for it.")
            @Nullable
            String policyHash,

            @JsonPropertyDescription("Ready, SignersValid and AdmissionEnforced.")
            List<Condition> conditions) {}
}
