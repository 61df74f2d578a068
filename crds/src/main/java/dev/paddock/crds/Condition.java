package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** A condition in the form that kstatus reads. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Condition(
        @JsonPropertyDescription("What the condition is about.") @Required
        String type,

        @JsonPropertyDescription("True, False or Unknown.") @Required
        String status,

        @JsonPropertyDescription("The cause, in CamelCase.") String reason,

        @JsonPropertyDescription("What is wrong, and what to do.")
        String message,

        @JsonPropertyDescription("The generation that was judged.") @Nullable
        Long observedGeneration,

        @JsonPropertyDescription("When the status last changed.")
        String lastTransitionTime) {}
