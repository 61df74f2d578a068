package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;

/** A key of a Secret or a ConfigMap in the Org's namespace. */
public record KeyRef(
        @JsonPropertyDescription("The object's name.") @Required @Pattern("^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$")
        String name,

        @JsonPropertyDescription("The key within it.") @Required @Pattern("^[-._a-zA-Z0-9]{1,253}$")
        String key) {}
