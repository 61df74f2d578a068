package dev.paddock.core.manifest;

import static dev.paddock.core.Reason.ENVIRONMENT_MISMATCH;
import static dev.paddock.core.Reason.MANIFEST_EXPIRED;
import static dev.paddock.core.Reason.MANIFEST_HASH_STALE;
import static dev.paddock.core.Reason.MANIFEST_NOT_YET_VALID;
import static dev.paddock.core.Reason.MANIFEST_REVOKED;
import static dev.paddock.core.Reason.NAME_MISMATCH;
import static dev.paddock.core.Reason.ORG_MISMATCH;
import static dev.paddock.core.Reason.ORG_SUSPENDED;
import static dev.paddock.core.Reason.POLICY_HASH_STALE;
import static dev.paddock.core.Reason.RUNNER_REVOKED;
import static dev.paddock.core.Reason.SANDBOX_MODE_NOT_ALLOWED;
import static dev.paddock.core.Reason.SIGNATURE_INVALID;

import com.google.errorprone.annotations.FormatMethod;
import dev.paddock.core.Names;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.Text;
import dev.paddock.core.signature.Verdict;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides whether a manifest may be used. Wherever several reasons apply, the first wins.
 *
 * @param resourceName the name of the RunnerManifest that carries the manifest
 * @param revokedEverywhere what the release revokes for every Org
 */
public record Gate(Manifest manifest, Verdict signature, String resourceName, OrgTrust org, Revoked revokedEverywhere) {
    private static final String SIGN_ANEW = "sign a new one with \"paddock manifest sign\"";

    /**
     * Why the manifest may not start new runs, if it may not.
     *
     * @param newestAccepted the latest {@code createdAt} that was ever accepted under this name
     */
    public Optional<Refusal> forNewRuns(Instant newestAccepted, Instant now) {
        return forRunsInFlight()
                .or(this::boundToOrg)
                .or(this::freeOfHazards)
                .or(() -> boundToPolicy(now))
                .or(() -> validAt(now))
                .or(() -> notSuperseded(newestAccepted));
    }

    /** Why runs that already started on the manifest must end now, if they must. */
    public Optional<Refusal> forRunsInFlight() {
        return notSuspended()
                .or(this::signed)
                .or(() -> notRevoked(org.revoked(), "Org " + org.name()))
                .or(() -> notRevoked(revokedEverywhere, "the Paddock release"));
    }

    /** The next moment at which {@link #forNewRuns} may answer otherwise, or a renewal is due, with no edit. */
    public Optional<Instant> nextChange(Instant now) {
        return Stream.concat(
                        Stream.of(manifest.createdAt(), manifest.refreshAt(), manifest.expiresAt()),
                        Stream.ofNullable(org.acceptedPolicyHashes().get(manifest.policyHash())))
                .filter(now::isBefore)
                .min(Instant::compareTo);
    }

    private Optional<Refusal> notSuspended() {
        return refuseIf(
                org.suspended(), ORG_SUSPENDED, "Org %s is suspended; unset spec.suspend to resume", org.name());
    }

    private Optional<Refusal> signed() {
        return switch (signature) {
            case Verdict.Verified _ -> Optional.empty();
            case Verdict.Refused(String why) ->
                Optional.of(SIGNATURE_INVALID.because("manifest %s is not signed by a signer of Org %s: %s; %s"
                        .formatted(resourceName, org.name(), why, SIGN_ANEW)));
        };
    }

    private Optional<Refusal> notRevoked(Revoked revoked, String by) {
        return refuseIf(
                        revoked.manifestHashes().contains(manifest.hash()),
                        MANIFEST_REVOKED,
                        "manifest %s (%s) is revoked by %s; %s",
                        resourceName,
                        manifest.hash(),
                        by,
                        SIGN_ANEW)
                .or(() -> refuseIf(
                        revoked.runnerHashes().contains(manifest.runnerHash()),
                        RUNNER_REVOKED,
                        "the image of manifest %s (%s) is revoked by %s; sign the manifest for another image",
                        resourceName,
                        manifest.runnerHash(),
                        by));
    }

    private Optional<Refusal> boundToOrg() {
        return refuseIf(
                        !manifest.org().equals(org.name()),
                        ORG_MISMATCH,
                        "manifest %s is signed for Org %s, but lies in the namespace of Org %s; %s",
                        resourceName,
                        Text.quoted(manifest.org()),
                        org.name(),
                        SIGN_ANEW)
                .or(() -> refuseIf(
                        !manifest.name().equals(resourceName),
                        NAME_MISMATCH,
                        "manifest %s is signed under the name %s; make metadata.name and spec.manifest.name agree",
                        resourceName,
                        Text.quoted(manifest.name())))
                .or(() -> refuseIf(
                        !manifest.environment().equals(org.environment()),
                        ENVIRONMENT_MISMATCH,
                        "manifest %s is signed for %s, but Org %s is %s; %s",
                        resourceName,
                        Text.quoted(manifest.environment()),
                        org.name(),
                        org.environment(),
                        SIGN_ANEW));
    }

    private Optional<Refusal> freeOfHazards() {
        var hazards = manifest.hazards();
        return refuseIf(
                !org.development() && !hazards.isEmpty(),
                SANDBOX_MODE_NOT_ALLOWED,
                "manifest %s lists %s, which only a development Org may use; remove that and %s",
                resourceName,
                Names.listed(hazards),
                SIGN_ANEW);
    }

    private Optional<Refusal> boundToPolicy(Instant now) {
        return refuseIf(
                !manifest.policyHash().equals(org.policyHash())
                        && !now.isBefore(org.acceptedPolicyHashes().getOrDefault(manifest.policyHash(), Instant.MIN)),
                POLICY_HASH_STALE,
                "manifest %s is signed for policy %s, but Org %s has %s; %s, or list the old hash in"
                        + " spec.acceptedPolicyHashes",
                resourceName,
                manifest.policyHash(),
                org.name(),
                org.policyHash(),
                SIGN_ANEW);
    }

    private Optional<Refusal> validAt(Instant now) {
        return refuseIf(
                        now.isBefore(manifest.createdAt()),
                        MANIFEST_NOT_YET_VALID,
                        "manifest %s is not valid until %s; wait, or check the signer's clock",
                        resourceName,
                        manifest.createdAt())
                .or(() -> refuseIf(
                        !now.isBefore(manifest.expiresAt()),
                        MANIFEST_EXPIRED,
                        "manifest %s expired at %s; %s",
                        resourceName,
                        manifest.expiresAt(),
                        SIGN_ANEW));
    }

    private Optional<Refusal> notSuperseded(Instant newestAccepted) {
        return refuseIf(
                manifest.createdAt().isBefore(newestAccepted),
                MANIFEST_HASH_STALE,
                "manifest %s was created at %s, but one from %s has been accepted since; to go back to its terms, %s",
                resourceName,
                manifest.createdAt(),
                newestAccepted,
                SIGN_ANEW);
    }

    @FormatMethod
    private static Optional<Refusal> refuseIf(boolean broken, Reason reason, String format, Object... values) {
        return broken ? Optional.of(reason.because(String.format(format, values))) : Optional.empty();
    }
}
