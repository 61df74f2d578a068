package dev.paddock.core.policy;

import org.jspecify.annotations.Nullable;

/** What a policy says of an operation. The rule is absent when none matched and the default applied. */
public sealed interface Decision {
    record Allow(@Nullable String rule) implements Decision {}

    record RequireApproval(@Nullable String rule, String why) implements Decision {}

    record Deny(String rule, String message) implements Decision {}

    @Nullable
    String rule();

    default Effect effect() {
        return switch (this) {
            case Allow _ -> Effect.ALLOW;
            case RequireApproval _ -> Effect.REQUIRE_APPROVAL;
            case Deny _ -> Effect.DENY;
        };
    }
}
