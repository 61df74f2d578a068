package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;

/** The schema of {@code Org.spec.policy}. It is hashed, so it never gets a default and never loses a field. */
record PolicySchema(
        @JsonPropertyDescription("Among the rules that match, Deny beats RequireApproval beats Allow.") @Size(max = 500)
        List<Rule> rules,

        @JsonPropertyDescription("The APIs that agents may call through the gateway, which adds their credentials.")
        @Size(max = 100)
        List<ToolSchema> tools,

        @JsonPropertyDescription(
                "Address ranges, in CIDR form, that the gateway may connect to although they are private.")
        List<String> privateRanges,

        @JsonPropertyDescription("RE2 patterns whose matches read [redacted].")
        List<String> redactPatterns) {

    record Rule(
            @JsonPropertyDescription("The name that a denial or a grant shows.") @Required @Pattern(Api.NAME)
            String name,

            @JsonPropertyDescription("A CEL condition over op, args, size, manifest, run and now.") @Required
            String when,

            @JsonPropertyDescription("Allow, RequireApproval or Deny.")
            @Required
            @Pattern("^(Allow|RequireApproval|Deny)$")
            String effect,

            @JsonPropertyDescription("Shown with the denial or the grant.")
            String message) {}
}
