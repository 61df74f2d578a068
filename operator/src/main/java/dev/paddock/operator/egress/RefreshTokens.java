package dev.paddock.operator.egress;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.Digest;
import dev.paddock.core.RefusedException;
import dev.paddock.core.policy.SecretKeyRef;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps refresh tokens that rotate. The Org's Secret holds the first and is never written; its successor is in a Secret
 * of the operator's, and counts until the Org's changes.
 */
@Singleton
final class RefreshTokens {
    private static final Logger LOG = Logger.getLogger(RefreshTokens.class);
    private static final Duration RETRY = Duration.ofSeconds(2);
    private static final String FIRST = "firstTokenHash";
    private static final String CURRENT = "refreshToken";

    private final SecretStore store;
    private final Map<String, Lineage> lineages = new ConcurrentHashMap<>();

    RefreshTokens(SecretStore store) {
        this.store = store;
    }

    /** Gives {@code rotation} the current token and keeps the one that it returns, for one caller at a time. */
    void rotate(String namespace, SecretKeyRef ref, String first, UnaryOperator<String> rotation) {
        String source = ref.name() + "/" + ref.key();
        String name = "paddock-oauth-" + Digest.of(source.getBytes(UTF_8)).abbreviated();
        lineages.computeIfAbsent(namespace + "/" + name, _ -> new Lineage(namespace, name))
                .rotate(source, first, rotation);
    }

    private final class Lineage {
        private final String namespace;
        private final String name;
        private @Nullable Map<String, String> unsaved;

        Lineage(String namespace, String name) {
            this.namespace = namespace;
            this.name = name;
        }

        synchronized void rotate(String source, String first, UnaryOperator<String> rotation) {
            String firstHash = Digest.of(first.getBytes(UTF_8)).toString();
            Map<String, String> kept = unsaved == null ? store.readOwn(namespace, name) : unsaved;
            String current = firstHash.equals(kept.get(FIRST)) ? kept.getOrDefault(CURRENT, first) : first;
            var data = new HashMap<>(Map.of("source", source, FIRST, firstHash, CURRENT, current));
            // A token is spent only once it is clear that its successor can be kept.
            store.writeOwn(namespace, name, data);
            unsaved = null;
            String next = rotation.apply(current);
            if (!next.equals(current)) {
                data.put(CURRENT, next);
                unsaved = data;
                save();
            }
        }

        private synchronized void save() {
            try {
                if (unsaved != null) {
                    store.writeOwn(namespace, name, unsaved);
                    unsaved = null;
                }
            } catch (RefusedException e) {
                LOG.warnf("a new refresh token is in memory only, and will be saved again: %s", e.getMessage());
                CompletableFuture.delayedExecutor(RETRY.toMillis(), TimeUnit.MILLISECONDS, Thread::startVirtualThread)
                        .execute(this::save);
            }
        }
    }
}
