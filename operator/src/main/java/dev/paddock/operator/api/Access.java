package dev.paddock.operator.api;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.paddock.core.Text;
import dev.paddock.crds.Api;
import dev.paddock.operator.kube.Tokens;
import dev.paddock.operator.ledger.OrgRecords;
import dev.paddock.operator.trust.Catalog;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Asks Kubernetes who a caller is and what they may do. Answers last seconds, so removed rights end soon. */
@Singleton
final class Access {
    private static final String AUDIENCE = "paddock";
    private static final String SCHEME = "Bearer ";

    private record Question(UserInfo user, String namespace, String verb, String name) {}

    private final LoadingCache<String, Optional<UserInfo>> users;
    private final LoadingCache<Question, Boolean> rights;
    private final Catalog catalog;
    private final OrgRecords records;

    Access(KubernetesClient client, Tokens tokens, Catalog catalog, OrgRecords records) {
        this.catalog = catalog;
        this.records = records;
        users = briefly().build(token -> tokens.review(token, AUDIENCE));
        rights = briefly().build(question -> ask(client, question));
    }

    /** Demands a verb on the Org's SandboxRuns, or on the one that is named. An Org that doesn't exist allows none. */
    void demand(@Nullable String authorization, String org, String verb, String run) {
        UserInfo user = Optional.ofNullable(authorization)
                .filter(header -> header.regionMatches(true, 0, SCHEME, 0, SCHEME.length()))
                .flatMap(header -> users.get(header.substring(SCHEME.length()).strip()))
                .orElseThrow(
                        () -> new Problem(
                                Response.Status.UNAUTHORIZED,
                                "send a bearer token for the audience paddock, such as \"kubectl create token NAME --audience paddock\" prints"));
        boolean allowed = records.owner(org)
                .filter(owner -> isCurrent(org, owner) && rights.get(new Question(user, owner.namespace(), verb, run)))
                .isPresent();
        if (!allowed) {
            throw new Problem(
                    Response.Status.FORBIDDEN,
                    "%s may not %s sandboxruns of an Org named %s"
                            .formatted(user.getUsername(), verb, Text.quoted(org)));
        }
    }

    /** Records outlive their Org, but a later Org of that name or in that namespace doesn't get them unasked. */
    private boolean isCurrent(String org, OrgRecords.Owner owner) {
        return catalog.org(org)
                .map(view -> view.uid().equals(owner.uid()))
                .orElseGet(() -> catalog.orgsNaming(owner.namespace()).isEmpty());
    }

    private static Caffeine<Object, Object> briefly() {
        // While an answer is in steady use it is renewed in the background, so that no request waits for it.
        return Caffeine.newBuilder()
                .maximumSize(2000)
                .refreshAfterWrite(Duration.ofSeconds(2))
                .expireAfterWrite(Duration.ofSeconds(5))
                .executor(Executors.newVirtualThreadPerTaskExecutor());
    }

    private static boolean ask(KubernetesClient client, Question question) {
        UserInfo user = question.user();
        return client.authorization()
                .v1()
                .subjectAccessReview()
                .create(new SubjectAccessReviewBuilder()
                        .withNewSpec()
                        .withUser(user.getUsername())
                        .withUid(user.getUid())
                        .withGroups(user.getGroups())
                        .withExtra(user.getExtra())
                        .withNewResourceAttributes()
                        .withGroup(Api.GROUP)
                        .withResource("sandboxruns")
                        .withNamespace(question.namespace())
                        .withVerb(question.verb())
                        .withName(question.name())
                        .endResourceAttributes()
                        .endSpec()
                        .build())
                .getStatus()
                .getAllowed();
    }
}
