package dev.paddock.operator.gateway;

import dev.paddock.core.Refusal;
import dev.paddock.operator.keys.Generation;
import dev.paddock.operator.trust.Admitted;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A pod that the operator has asked for, and that may register once.
 *
 * @param uid the pod's, once the API server has made it
 * @param exposed hears that the pod reached the canary, and is being probed again
 * @param outcome its runner, or the {@link RefusedException} that rejected it
 */
public record Candidate(
        String pod,
        Admitted admitted,
        Generation keys,
        CompletableFuture<String> uid,
        Consumer<Refusal> exposed,
        CompletableFuture<Registered> outcome) {

    public record Registered(Runner runner, Report report) {}

    public String namespace() {
        return admitted.org().namespace();
    }
}
