package dev.paddock.operator.gateway;

import static dev.paddock.core.Reason.RUNNER_HASH_UNKNOWN;
import static dev.paddock.core.Reason.RUNNER_LOST;
import static dev.paddock.core.Reason.SANDBOX_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.operator.keys.GatewayKeys;
import dev.paddock.operator.keys.Generation;
import dev.paddock.operator.kube.Clients;
import dev.paddock.operator.kube.Release;
import dev.paddock.operator.ledger.Claim;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocketFactory;
import org.jboss.logging.Logger;

/** Listens for runners, and knows which pods may register and which may come back. */
@Singleton
public final class Gateway {
    private static final Logger LOG = Logger.getLogger(Gateway.class);
    private static final int PROTOCOL = 1;
    private static final Duration GREETING = Duration.ofSeconds(30);

    private final ConcurrentMap<String, Candidate> candidates = new ConcurrentHashMap<>();
    private final ConcurrentMap<Digest, Runner> runners = new ConcurrentHashMap<>();
    private final Canary canary = new Canary();
    private final SecureRandom random = new SecureRandom();
    private final Registration registration;
    private final GatewayKeys keys;

    Gateway(Registration registration, GatewayKeys keys) {
        this.registration = registration;
        this.keys = keys;
    }

    public void listen() throws IOException, GeneralSecurityException {
        SSLSocketFactory tls = keys.tls().getSocketFactory();
        // First, or a runner could take a closed port for a blocked one.
        Port.listen(Release.CANARY_PORT, canary::saw);
        Port.listen(Release.RUNNER_PORT, socket -> converse(socket, tls));
    }

    /** Lets a pod register, until its outcome is settled. */
    public void expect(Candidate candidate) {
        String key = candidate.namespace() + "/" + candidate.pod();
        candidates.put(key, candidate);
        var _ = candidate.outcome().whenComplete((_, _) -> candidates.remove(key));
    }

    /** The runner of a run that an earlier operator started. It is lost unless it reconnects. */
    public Runner expectBack(Claim claim) {
        Optional<Generation> given = keys.find(claim.keyId());
        Runner runner = keep(new Runner(claim.podName(), given.orElseGet(keys::current), claim.secretHash(), true));
        if (given.isEmpty()) {
            runner.lose(RUNNER_LOST.because(
                    "the Secret %s no longer has the keys of pod %s".formatted(Release.KEYS_SECRET, claim.podName())));
        }
        return runner;
    }

    public boolean usesKeys(String id) {
        return Stream.concat(
                        candidates.values().stream().map(Candidate::keys),
                        runners.values().stream().map(Runner::keys))
                .anyMatch(generation -> generation.id().equals(id));
    }

    private Runner keep(Runner runner) {
        runners.put(runner.secretHash(), runner);
        runner.onLoss(_ -> runners.remove(runner.secretHash()));
        return runner;
    }

    private void converse(Socket socket, SSLSocketFactory tls) throws IOException, InterruptedException {
        long connectedAt = System.nanoTime();
        var link = new Link(socket, tls);
        link.readTimeout(GREETING);
        try {
            ObjectNode greeting = link.read(Registration.MAX_MESSAGE).message("hello", "resume");
            if (greeting.path("protocol").asInt() != PROTOCOL) {
                throw SANDBOX_UNAVAILABLE
                        .because("this operator speaks version %d of the channel; upgrade it".formatted(PROTOCOL))
                        .exception();
            }
            if (greeting.path("type").asText().equals("hello")) {
                register(link, greeting, connectedAt);
            } else {
                resume(link, greeting);
            }
        } catch (RefusedException e) {
            LOG.warnf("rejected a runner at %s: %s", link.peer().getHostAddress(), e.getMessage());
            link.send(Link.message("rejected")
                    .put("reason", e.refusal().reason().toString())
                    .put("message", e.getMessage()));
        } catch (KubernetesClientException e) {
            LOG.warnf("a runner must register again: %s", Clients.cause(e));
        }
    }

    private void register(Link link, ObjectNode hello, long connectedAt) throws IOException, InterruptedException {
        Registration.Bearer bearer = registration.identify(hello.path("token").asText());
        Refusal unexpected = RUNNER_HASH_UNKNOWN.because(
                "pod %s is not one that this operator waits for; a pod registers once".formatted(bearer.pod()));
        Candidate candidate = candidates.get(bearer.namespace() + "/" + bearer.pod());
        if (candidate == null
                || !bearer.uid().equals(candidate.uid().exceptionally(_ -> "").join())) {
            throw unexpected.exception();
        }
        Report report;
        try {
            report = registration.examine(link, candidate, canary, connectedAt);
        } catch (RefusedException e) {
            candidate.outcome().completeExceptionally(e);
            throw e;
        }
        byte[] bytes = new byte[32];
        random.nextBytes(bytes);
        String secret = HexFormat.of().formatHex(bytes);
        var runner = new Runner(candidate.pod(), candidate.keys(), Digest.of(secret.getBytes(UTF_8)), false);
        var session = new Session(link, 0);
        runner.attach(session);
        try {
            // In one burst, so that the claim of a waiting run can't overtake this answer.
            link.send(() -> {
                if (!candidate.outcome().complete(new Candidate.Registered(runner, report))) {
                    throw unexpected.exception();
                }
                keep(runner);
                link.write(Link.message("registered").put("secret", secret));
            });
        } catch (IOException _) {
            session.close();
        }
        runner.serve(session);
    }

    private void resume(Link link, ObjectNode resume) throws IOException, InterruptedException {
        Runner runner = runners.get(Digest.of(resume.path("secret").asText().getBytes(UTF_8)));
        if (runner == null) {
            throw RUNNER_LOST.because("no run holds this runner").exception();
        }
        link.send(Link.message("resumed"));
        var session = new Session(link, resume.path("sequence").asInt());
        runner.attach(session);
        runner.serve(session);
    }
}
