package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonProperty;

/** The values of an {@code environment} field. */
enum Environment {
    @JsonProperty("production")
    PRODUCTION,
    @JsonProperty("staging")
    STAGING,
    @JsonProperty("development")
    DEVELOPMENT
}
