package dev.paddock.operator.kube;

import io.fabric8.kubernetes.api.model.authentication.TokenReviewBuilder;
import io.fabric8.kubernetes.api.model.authentication.TokenReviewStatus;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.inject.Singleton;
import java.util.Optional;

/** Asks the API server whose a bearer token is. */
@Singleton
public final class Tokens {
    private final KubernetesClient client;

    Tokens(KubernetesClient client) {
        this.client = client;
    }

    /** Empty unless the token is valid, and was issued for this audience. */
    public Optional<UserInfo> review(String token, String audience) {
        if (token.isEmpty()) {
            return Optional.empty();
        }
        TokenReviewStatus status = client.tokenReviews()
                .create(new TokenReviewBuilder()
                        .withNewSpec()
                        .withToken(token)
                        .withAudiences(audience)
                        .endSpec()
                        .build())
                .getStatus();
        // An authenticator that knows nothing of audiences says yes and names none.
        return Boolean.TRUE.equals(status.getAuthenticated())
                        && status.getAudiences().contains(audience)
                ? Optional.of(status.getUser())
                : Optional.empty();
    }
}
