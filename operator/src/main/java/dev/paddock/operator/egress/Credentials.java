package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.UPSTREAM_ERROR;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.paddock.core.RefusedException;
import dev.paddock.core.policy.Policy;
import dev.paddock.core.policy.SecretKeyRef;
import dev.paddock.core.redact.Redactor;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads an Org's credentials, and remembers every one that has been in use so that it can be redacted. */
@Singleton
public final class Credentials {
    /** A value that has been replaced may still be valid, and an upstream may still repeat it. */
    private static final int VALUES_KEPT = 4;

    private final SecretStore store;
    private final LoadingCache<String, Known> known =
            Caffeine.newBuilder().expireAfterAccess(Duration.ofDays(1)).build(_ -> new Known());

    Credentials(SecretStore store) {
        this.store = store;
    }

    /** Hides the Org's credentials and patterns. Throws if a Secret that it has never seen can't be read. */
    public Redactor redactor(Caller caller) {
        return refreshed(caller).redactor(caller.policy());
    }

    /** Also hides what one request carries in place of a credential, such as its signature. */
    Redactor redactor(Caller caller, String proof) {
        Known org = refreshed(caller);
        Set<String> values = org.values();
        return values.add(proof) ? caller.policy().redactor(values) : org.redactor(caller.policy());
    }

    String secret(Caller caller, SecretKeyRef ref) {
        return find(caller, ref)
                .filter(value -> !value.isEmpty())
                .orElseThrow(() -> UPSTREAM_ERROR
                        .because("%s in namespace %s is missing or empty; create it".formatted(ref, caller.namespace()))
                        .exception());
    }

    /** Whether the Secret, read afresh, holds another value than {@code used}. */
    boolean changed(Caller caller, SecretKeyRef ref, String used) {
        store.forget(caller.namespace(), ref);
        return !find(caller, ref).orElse(used).equals(used);
    }

    /** Values with an equal {@code slot} replace one another. */
    void remember(Caller caller, Object slot, String value) {
        known.get(caller.namespace()).add(slot, value);
    }

    private Optional<String> find(Caller caller, SecretKeyRef ref) {
        Optional<String> value = store.find(caller.namespace(), ref);
        remember(caller, ref, value.orElse(""));
        return value;
    }

    private Known refreshed(Caller caller) {
        Known org = known.get(caller.namespace());
        for (SecretKeyRef ref : caller.policy().secrets()) {
            try {
                var _ = find(caller, ref);
            } catch (RefusedException e) {
                // A value that can't be read can't have been sent either, so those that are known suffice.
                if (!org.has(ref)) {
                    throw e;
                }
            }
        }
        return org;
    }

    private static final class Known {
        private record Built(Policy policy, Redactor redactor) {}

        private final Map<Object, Deque<String>> slots = new HashMap<>();
        private @Nullable Built built;

        synchronized void add(Object slot, String value) {
            Deque<String> values = slots.computeIfAbsent(slot, _ -> new ArrayDeque<>());
            if (!value.isBlank() && !values.contains(value)) {
                values.addFirst(value);
                if (values.size() > VALUES_KEPT) {
                    values.removeLast();
                }
                built = null;
            }
        }

        synchronized boolean has(Object slot) {
            return slots.containsKey(slot);
        }

        synchronized Set<String> values() {
            var all = new HashSet<String>();
            slots.values().forEach(all::addAll);
            return all;
        }

        synchronized Redactor redactor(Policy policy) {
            if (built == null || !built.policy().equals(policy)) {
                built = new Built(policy, policy.redactor(values()));
            }
            return built.redactor();
        }
    }
}
