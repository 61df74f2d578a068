package dev.paddock.operator.trust;

import static dev.paddock.core.Reason.ORG_NOT_READY;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.RefusedException;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.manifest.OrgTrust;
import dev.paddock.core.manifest.Revoked;
import dev.paddock.core.policy.Policy;
import dev.paddock.core.signature.Signer;
import dev.paddock.core.signature.Signers;
import dev.paddock.crds.Org;
import dev.paddock.crds.OrgSpec;
import dev.paddock.operator.kube.Durations;
import io.fabric8.kubernetes.api.model.Quantity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One generation of an Org, with its signers read, its policy compiled and its defaults filled in. */
public record OrgView(
        String uid,
        String namespace,
        OrgTrust trust,
        Signers signers,
        Optional<Policy> compiledPolicy,
        Limits limits,
        long storageBytes,
        int maxConcurrentRuns,
        Duration approvalTimeout,
        OrgSpec spec,
        Optional<String> problem) {

    /** A bad policy or limit becomes the {@code problem}. Revocation and suspension hold in spite of it. */
    static OrgView of(Org org) {
        OrgSpec spec = org.getSpec();
        var problems = new ArrayList<String>();
        JsonNode policy = spec.policy() == null || spec.policy().isNull() ? Json.object() : spec.policy();
        var limits = requireNonNullElse(spec.limits(), new OrgSpec.Limits(null, null, null, null, null, null, null));
        var revoked = requireNonNullElse(spec.revoked(), new OrgSpec.Revoked(null, null));
        return new OrgView(
                org.getMetadata().getUid(),
                requireNonNullElse(spec.namespace(), "org-" + org.getMetadata().getName()),
                new OrgTrust(
                        org.getMetadata().getName(),
                        spec.environment(),
                        Boolean.TRUE.equals(spec.suspend()),
                        new Revoked(digests(revoked.manifestHashes()), digests(revoked.runnerHashes())),
                        Json.hash(policy),
                        attempt("spec.acceptedPolicyHashes", problems, () -> accepted(spec))
                                .orElse(Map.of())),
                Signers.of(stream(spec.signers()).map(OrgView::signer).toList()),
                attempt("spec.policy", problems, () -> Policy.compile(policy)),
                attempt(
                                "spec.limits",
                                problems,
                                () -> Limits.DEFAULT.with(
                                        limits.cpu(), limits.memory(), limits.workspace(), limits.processes()))
                        .orElse(Limits.DEFAULT),
                attempt(
                                "spec.limits",
                                problems,
                                () -> Limits.bytes(
                                        "storage", requireNonNullElse(limits.storage(), new Quantity("10Gi"))))
                        .orElse(0L),
                requireNonNullElse(limits.maxConcurrentRuns(), 50),
                Durations.parse(Optional.ofNullable(spec.approvals())
                        .map(OrgSpec.Approvals::timeout)
                        .orElse("1h")),
                spec,
                problems.stream().findFirst());
    }

    public String name() {
        return trust.name();
    }

    /** The policy. While it doesn't compile, nothing runs. */
    public Policy policy() {
        return compiledPolicy.orElseThrow(() -> ORG_NOT_READY
                .because("Org %s is not ready: %s".formatted(name(), problem.orElseThrow()))
                .exception());
    }

    public boolean statusExcerpts() {
        return !Boolean.FALSE.equals(spec.statusExcerpts());
    }

    private static <T> Optional<T> attempt(String field, List<String> problems, Supplier<T> reader) {
        try {
            return Optional.of(reader.get());
        } catch (RefusedException | IllegalArgumentException e) {
            problems.add(field + " is invalid: " + e.getMessage());
            return Optional.empty();
        }
    }

    private static Map<Digest, Instant> accepted(OrgSpec spec) {
        return stream(spec.acceptedPolicyHashes())
                .collect(Collectors.toUnmodifiableMap(
                        accepted -> Digest.parse(accepted.hash()),
                        accepted -> Manifest.instant(accepted.until()),
                        (one, other) -> one.isAfter(other) ? one : other));
    }

    private static Signer signer(OrgSpec.Signer signer) {
        OrgSpec.Keyless keyless = signer.keyless();
        return keyless == null
                ? new Signer.Key(signer.name(), requireNonNullElse(signer.publicKey(), ""))
                : new Signer.Keyless(
                        signer.name(),
                        keyless.issuer(),
                        keyless.subject(),
                        keyless.subjectRegExp(),
                        keyless.trustedRoot());
    }

    private static Set<Digest> digests(@Nullable List<String> hashes) {
        return stream(hashes).map(Digest::parse).collect(Collectors.toUnmodifiableSet());
    }

    private static <T> Stream<T> stream(@Nullable List<T> list) {
        return list == null ? Stream.empty() : list.stream();
    }
}
