package dev.paddock.operator.operation;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.paddock.core.policy.Policy;
import dev.paddock.core.redact.Redactor;
import dev.paddock.operator.trust.OrgView;
import jakarta.inject.Singleton;
import java.util.List;

/** What must not show in an Org's results, statuses and entries. */
@Singleton
final class Redactors {
    private final LoadingCache<Policy, Redactor> redactors =
            Caffeine.newBuilder().weakKeys().build(policy -> policy.redactor(List.of()));

    Redactor of(OrgView org) {
        return redactors.get(org.policy());
    }
}
