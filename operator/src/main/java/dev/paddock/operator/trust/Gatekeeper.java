package dev.paddock.operator.trust;

import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.MANIFEST_NOT_FOUND;
import static dev.paddock.core.Reason.ORG_NOT_READY;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.core.Digest;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.manifest.Gate;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.signature.Signers;
import dev.paddock.core.signature.Verdict;
import dev.paddock.crds.RunnerManifest;
import dev.paddock.operator.ledger.OrgRecords;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jboss.logging.Logger;

/** Applies the {@link Gate} to the catalog. A signature is verified once for each set of signers, not for each run. */
@Singleton
public final class Gatekeeper {
    private static final Logger LOG = Logger.getLogger(Gatekeeper.class);

    private record Signed(Signers signers, Digest manifest, String signature) {}

    private record Name(String org, String manifest) {}

    private final Cache<Signed, Verdict> verdicts = Caffeine.newBuilder()
            .maximumWeight(32 << 20)
            .<Signed, Verdict>weigher((signed, _) -> 1024 + signed.signature().length())
            .build();
    private final ConcurrentMap<Name, Instant> newestAccepted = new ConcurrentHashMap<>();
    private final Catalog catalog;
    private final OrgRecords records;
    private final Clock clock;

    Gatekeeper(Catalog catalog, OrgRecords records, Clock clock) {
        this.catalog = catalog;
        this.records = records;
        this.clock = clock;
    }

    /** Admits a manifest for new runs, or refuses with the reason. */
    public Admitted admit(String namespace, String name) {
        OrgView org = catalog.orgOf(namespace);
        if (catalog.suspendedEverywhere()) {
            throw Catalog.RESTORED.exception();
        }
        Tenancy tenancy = catalog.tenancy(namespace).orElseThrow(() -> notReady(org, "it has lost its namespace"));
        org.problem().or(tenancy::problem).ifPresent(problem -> {
            throw notReady(org, problem);
        });
        Parsed<RunnerManifest, Manifest> parsed = catalog.manifest(namespace, name)
                .orElseThrow(() -> MANIFEST_NOT_FOUND
                        .because("namespace %s has no RunnerManifest %s; apply one".formatted(namespace, name))
                        .exception());
        Manifest manifest = parsed.orRefuse(INVALID_REQUEST);
        RunnerManifest resource = parsed.resource();

        var key = new Name(org.name(), name);
        Instant newest = newestAccepted.computeIfAbsent(key, _ -> records.newestManifest(org.name(), name));
        Gate gate = gate(org, name, manifest, resource.getSpec().signature());
        gate.forNewRuns(newest, clock.instant()).ifPresent(refusal -> {
            throw refusal.exception();
        });
        if (manifest.createdAt().isAfter(newest)) {
            records.acceptManifest(org.name(), name, manifest.createdAt());
            newestAccepted.merge(key, manifest.createdAt(), (one, other) -> one.isAfter(other) ? one : other);
        }
        String signedBy = ((Verdict.Verified) gate.signature()).signer();
        return new Admitted(org, resource, manifest, signedBy, limits(resource, org), tenancy.clusterChoosesUser());
    }

    /** Why a run that started on this manifest must end now, if it must. */
    public Optional<Refusal> inFlight(OrgView org, Manifest manifest, String signature) {
        Optional<Refusal> refusal =
                gate(org, manifest.name(), manifest, signature).forRunsInFlight();
        // The very same manifest may have been signed again by the signer that takes over.
        return refusal.isEmpty()
                ? refusal
                : currentGate(org, manifest.name())
                        .filter(current -> current.manifest().hash().equals(manifest.hash()))
                        .map(Gate::forRunsInFlight)
                        .orElse(refusal);
    }

    /** The manifest as it stands, if it can be read. */
    public Optional<Manifest> manifest(String namespace, String name) {
        return catalog.manifest(namespace, name).map(Parsed::value);
    }

    public Optional<Gate> currentGate(OrgView org, String name) {
        return catalog.manifest(org.namespace(), name)
                .flatMap(parsed -> Optional.ofNullable(parsed.value())
                        .map(manifest -> gate(
                                org, name, manifest, parsed.resource().getSpec().signature())));
    }

    private Gate gate(OrgView org, String name, Manifest manifest, String signature) {
        Verdict verdict = verdicts.get(new Signed(org.signers(), manifest.hash(), signature), _ -> {
            Verdict fresh = org.signers().verify(manifest.signedBytes(), signature);
            LOG.infof("verified manifest %s/%s: %s", org.namespace(), name, fresh);
            return fresh;
        });
        return new Gate(manifest, verdict, name, org.trust(), catalog.revokedEverywhere());
    }

    private static Limits limits(RunnerManifest resource, OrgView org) {
        RunnerManifest.Resources wanted = resource.getSpec().resources();
        try {
            return wanted == null
                    ? org.limits()
                    : org.limits()
                            .with(wanted.cpu(), wanted.memory(), wanted.workspace(), wanted.processes())
                            .atMost(org.limits());
        } catch (IllegalArgumentException e) {
            throw INVALID_REQUEST
                    .because("spec.resources is invalid: " + e.getMessage())
                    .exception();
        }
    }

    private static RefusedException notReady(OrgView org, String problem) {
        return ORG_NOT_READY
                .because("Org %s is not ready: %s".formatted(org.name(), problem))
                .exception();
    }
}
