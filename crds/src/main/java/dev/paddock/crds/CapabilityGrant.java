package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Group(Api.GROUP)
@Version(Api.VERSION)
@Categories("paddock")
@JsonClassDescription(
        "A request to approve one operation, or an approver's standing approval of all that match a condition.")
@ValidationRule(value = Api.SHORT_NAME_RULE, message = Api.SHORT_NAME_MESSAGE)
@AdditionalPrinterColumn(name = "Run", jsonPath = ".spec.request.run")
@AdditionalPrinterColumn(name = "Op", jsonPath = ".spec.request.op")
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "Decided-By", jsonPath = ".spec.decidedBy")
@AdditionalPrinterColumn(name = "Expires", jsonPath = ".spec.expiresAt")
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
public final class CapabilityGrant extends Resource<CapabilityGrant.Spec, CapabilityGrant.Status>
        implements Namespaced {
    private static final long serialVersionUID = 1L;

    @JsonInclude(JsonInclude.Include.NON_NULL)
    @ValidationRule(
            value = "has(self.request) != has(self.when)",
            message = "a grant has either spec.request, which the operator writes, or spec.when")
    @ValidationRule(
            value = "!has(self.when) || has(self.decidedBy)",
            message = "a standing grant needs spec.decidedBy: your own user name, which \"kubectl auth whoami\" prints")
    @ValidationRule(
            value = "has(self.when) || (has(self.decision) == has(self.decidedBy) && !has(self.maxUses))",
            message = "set spec.decision and spec.decidedBy together; spec.maxUses is for standing grants")
    @ValidationRule(
            value = "unchanged(request) && unchanged(when) && unchanged(expiresAt) && unchanged(maxUses)",
            message = "only spec.decision and spec.decidedBy can be set")
    @ValidationRule(
            value = "!has(oldSelf.decidedBy) || self == oldSelf",
            message = "a grant can't change once it is decided")
    public record Spec(
            @JsonPropertyDescription("The operation that waits.") @Nullable
            Request request,

            @JsonPropertyDescription("For a standing grant: a CEL condition over the same variables as a policy rule.")
            @Size(min = 1, max = 4096)
            @Nullable
            String when,

            @JsonPropertyDescription(
                    "When the grant lapses, in RFC 3339 form. For a waiting operation that is a denial.")
            @Required
            @Pattern(Api.TIME)
            String expiresAt,

            @JsonPropertyDescription("For a standing grant: how many operations it covers. No limit if left out.")
            @Min(1)
            @Max(1_000_000_000)
            @Nullable
            Long maxUses,

            @JsonPropertyDescription("Approved or Denied. Setting it needs the verb approve.")
            @Pattern("^(Approved|Denied)$")
            @Nullable
            String decision,

            @JsonPropertyDescription("Who decided. It must be the caller.") @Size(min = 1, max = 512) @Nullable
            String decidedBy) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Request(
            @JsonPropertyDescription("The SandboxRun's name.") @Required
            String run,

            @JsonPropertyDescription("The SandboxRun's UID.") @Required
            String runUid,

            @JsonPropertyDescription("The run's spec.requestedBy.") @Nullable
            String requestedBy,

            @JsonPropertyDescription("The operation's id.") @Required
            String operationId,

            @JsonPropertyDescription("The operation's name.") @Required
            String op,

            @JsonPropertyDescription(
                    "The arguments that will be used, as JSON with invisible characters escaped. A value past 64 KiB is named by its artifact.")
            @Required
            String args,

            @JsonPropertyDescription("The hash of the operation and its arguments.") @Required @Pattern(Api.DIGEST)
            String digest,

            @JsonPropertyDescription("The policy rule that asks for approval, if it is a rule.") @Nullable
            String rule,

            @JsonPropertyDescription("Why approval is needed.") @Required
            String why,

            @JsonPropertyDescription("For a browser step: what it will act on. It fails if this has changed by then.")
            @Nullable
            Page page) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Page(
            @JsonPropertyDescription("The page's URL.") @Required
            String url,

            @JsonPropertyDescription("The title that the page gives itself.") @Required
            String title,

            @JsonPropertyDescription("The element, and for a form what it sends and where.") @Nullable
            String element,

            @JsonPropertyDescription("The artifact that pictures the page, with the element outlined.")
            @Required
            @Pattern(Api.DIGEST)
            String screenshot) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Status(
            @JsonPropertyDescription("The generation that this status describes.")
            Long observedGeneration,

            @JsonPropertyDescription(
                    "Pending, Approved, Spent, Denied, Expired or Withdrawn; for a standing grant Active, Spent, Expired or Invalid.")
            String phase,

            @JsonPropertyDescription("How many operations it has let through.")
            Long uses,

            @JsonPropertyDescription("Ready.") List<Condition> conditions) {}
}
