package dev.paddock.operator.api;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.paddock.core.Text;
import dev.paddock.operator.kube.Tokens;
import dev.paddock.operator.ledger.OrgRecords;
import dev.paddock.operator.trust.Catalog;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;

/** Asks Kubernetes who a caller is and what they may do. Answers last seconds, so removed rights end soon. */
@Singleton
public final class Access {
    private static final String AUDIENCE = "paddock";
    private static final String SCHEME = "Bearer ";
    private static final String LOGIN_HEADER = "Paddock-Login";
    private static final String ENDED = "paddock.ended";
    private static final int MAX_NAME = 253;

    private record Question(UserInfo user, Right right) {}

    private final LoadingCache<String, Optional<UserInfo>> users;
    private final LoadingCache<Question, Boolean> rights;
    private final Logins logins;
    private final Catalog catalog;
    private final OrgRecords records;
    private final Throttle throttle;

    Access(
            KubernetesClient client,
            Tokens tokens,
            Logins logins,
            Catalog catalog,
            OrgRecords records,
            Throttle throttle) {
        this.logins = logins;
        this.catalog = catalog;
        this.records = records;
        this.throttle = throttle;
        users = briefly().build(token -> tokens.review(token, AUDIENCE));
        rights = briefly().build(question -> ask(client, question));
    }

    /** The bearer of the request's token, or the user of its Login. Without either this is 401. */
    public Caller caller(RoutingContext http) {
        UserInfo user = Optional.ofNullable(http.request().getHeader("Authorization"))
                .filter(header -> header.regionMatches(true, 0, SCHEME, 0, SCHEME.length()))
                .flatMap(header -> users.get(header.substring(SCHEME.length()).strip()))
                .or(() -> Optional.ofNullable(http.request().getHeader(LOGIN_HEADER))
                        .flatMap(logins::user))
                .orElseThrow(
                        () -> new Problem(
                                Response.Status.UNAUTHORIZED,
                                "send a bearer token for the audience paddock, such as \"kubectl create token NAME --audience paddock\" prints"));
        return new Caller(
                user.getUsername(),
                right -> right.name().length() <= MAX_NAME && rights.get(new Question(user, right)));
    }

    /**
     * Demands a verb on one of Paddock's resources in an Org, and counts the request against the Org's limits. An empty
     * name stands for all. An Org that doesn't exist is refused in the same words as one that isn't the caller's.
     */
    public Visit enter(RoutingContext http, String org, String verb, String resource, String name) {
        Caller caller = caller(http);
        String namespace = namespace(org)
                .filter(found -> caller.may(Right.of(verb, resource, found, name)))
                .orElseThrow(() -> new Problem(
                        Response.Status.FORBIDDEN,
                        "%s may not %s %s of an Org named %s"
                                .formatted(caller.username(), verb, resource, Text.quoted(org))));
        var _ = ended(http).thenRun(throttle.admit(org, caller.username()));
        return new Visit(http, caller, org, namespace);
    }

    /** For a stream, which may outlast its caller's token or rights. */
    public boolean stillAllows(Visit visit, String verb, String resource, String name) {
        try {
            return caller(visit.http()).may(Right.of(verb, resource, visit.namespace(), name));
        } catch (Problem _) {
            return false;
        }
    }

    /** Where the rights to an Org's data lie. */
    public Optional<String> namespace(String org) {
        return records.owner(org).filter(owner -> isCurrent(org, owner)).map(OrgRecords.Owner::namespace);
    }

    /** Completes when the answer has been sent, or the client has left. */
    static CompletableFuture<Boolean> ended(RoutingContext http) {
        CompletableFuture<Boolean> ended = http.get(ENDED);
        return requireNonNull(ended);
    }

    /** On the event loop, so that no end is missed. */
    void watchForEnds(@Observes Filters filters) {
        filters.register(
                http -> {
                    var ended = new CompletableFuture<Boolean>();
                    http.put(ENDED, ended).addEndHandler(_ -> ended.complete(true));
                    http.next();
                },
                0);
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
        Right right = question.right();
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
                        .withGroup(right.group())
                        .withResource(right.resource())
                        .withNamespace(right.namespace())
                        .withVerb(right.verb())
                        .withName(right.name())
                        .endResourceAttributes()
                        .endSpec()
                        .build())
                .getStatus()
                .getAllowed();
    }
}
