package dev.paddock.operator.egress;

import dev.paddock.core.policy.Policy;

/** The Org on whose behalf something is sent. Its namespace alone decides which Secrets, tokens and limits apply. */
public record Caller(String namespace, Policy policy) {}
