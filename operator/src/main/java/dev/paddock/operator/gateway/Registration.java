package dev.paddock.operator.gateway;

import static dev.paddock.core.Reason.NETWORK_POLICY_NOT_ENFORCED;
import static dev.paddock.core.Reason.RUNNER_HASH_UNKNOWN;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Names;
import dev.paddock.core.Refusal;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.operator.kube.Release;
import dev.paddock.operator.kube.Tokens;
import dev.paddock.operator.trust.Gatekeeper;
import dev.paddock.operator.trust.Limits;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.api.model.authentication.UserInfoBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Decides whether a pod may become a runner. It believes the API server about which pod and image that is. */
@Singleton
final class Registration {
    /** Until a runner has registered, it may send no larger message. */
    static final int MAX_MESSAGE = 64 << 10;

    /** How long a network plugin may take to apply a policy to a new pod. */
    private static final Duration PLUGIN_LAG = Duration.ofSeconds(30);

    private static final int PROBE_MILLIS = 250;

    private final KubernetesClient client;
    private final Tokens tokens;
    private final Gatekeeper gatekeeper;
    private final Clock clock;

    Registration(KubernetesClient client, Tokens tokens, Gatekeeper gatekeeper, Clock clock) {
        this.client = client;
        this.tokens = tokens;
        this.gatekeeper = gatekeeper;
        this.clock = clock;
    }

    /** The pod to which a token is bound. */
    record Bearer(String namespace, String pod, String uid) {}

    Bearer identify(String token) {
        UserInfo user = tokens.review(token, Release.RUNNER)
                .orElseGet(() -> new UserInfoBuilder().withUsername("").build());
        List<String> account = List.of(user.getUsername().split(":", -1));
        List<String> pod = user.getExtra().getOrDefault("authentication.kubernetes.io/pod-name", List.of());
        List<String> uid = user.getExtra().getOrDefault("authentication.kubernetes.io/pod-uid", List.of());
        if (!user.getUsername().startsWith("system:serviceaccount:")
                || account.size() != 4
                || !account.getLast().equals(Release.RUNNER)
                || pod.size() != 1
                || uid.size() != 1) {
            throw RUNNER_HASH_UNKNOWN
                    .because("the token is not a runner pod's, for the audience " + Release.RUNNER)
                    .exception();
        }
        return new Bearer(account.get(2), pod.getFirst(), uid.getFirst());
    }

    /** Gives the pod its manifest, and returns its report once all of it holds. */
    Report examine(Link link, Candidate candidate, Canary canary, long connectedAt) throws IOException {
        Manifest manifest = candidate.admitted().manifest();
        Limits limits = candidate.admitted().limits();
        ObjectNode offer = Runner.offer(manifest, clock.instant());
        offer.putObject("limits").put("workspaceBytes", limits.workspaceBytes()).put("processes", limits.processes());
        link.send(offer);
        checkImage(candidate);
        Instant deadline = clock.instant().plus(PLUGIN_LAG);
        for (long dialled = connectedAt; ; ) {
            var report = new Report(link.read(MAX_MESSAGE).message("report"));
            report.refusal(manifest).ifPresent(refusal -> {
                throw refusal.exception();
            });
            gatekeeper.admit(candidate.namespace(), manifest.name());
            if (!report.canaryConnected() && !canary.sawSince(link.peer(), dialled)) {
                return report;
            }
            Refusal exposed = NETWORK_POLICY_NOT_ENFORCED.because(
                    "pod %s reached a port that its NetworkPolicy forbids; use a network plugin that enforces NetworkPolicy"
                            .formatted(candidate.pod()));
            if (clock.instant().isAfter(deadline)) {
                throw exposed.exception();
            }
            candidate.exposed().accept(exposed);
            dialled = System.nanoTime();
            link.send(Link.message("probe").put("waitMs", PROBE_MILLIS));
        }
    }

    /** A webhook, or someone who may edit pods, could have changed what the operator asked for. */
    private void checkImage(Candidate candidate) {
        Pod pod = client.pods()
                .inNamespace(candidate.namespace())
                .withName(candidate.pod())
                .require();
        PodSpec spec = pod.getSpec();
        List<String> images = Stream.concat(spec.getInitContainers().stream(), spec.getContainers().stream())
                .map(Container::getImage)
                .toList();
        Digest signed = candidate.admitted().manifest().runnerHash();
        if (images.size() != 1
                || !images.getFirst().endsWith("@" + signed)
                || !spec.getEphemeralContainers().isEmpty()) {
            throw RUNNER_HASH_UNKNOWN
                    .because(
                            "pod %s runs %s, but its manifest is signed for %s alone; keep webhooks from changing runner pods"
                                    .formatted(candidate.pod(), Names.listed(images), signed))
                    .exception();
        }
    }
}
