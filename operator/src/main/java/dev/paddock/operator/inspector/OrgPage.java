package dev.paddock.operator.inspector;

import dev.paddock.core.manifest.Manifest;
import dev.paddock.crds.Condition;
import dev.paddock.crds.RunnerManifest;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.trust.OrgView;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An Org: its manifests and pools, and what it has denied. */
record OrgPage(Summary org, boolean mayListManifests, List<Signed> manifests, Denials denials) {
    /**
     * An Org at a glance.
     *
     * @param state Ready, Suspended, NotReady, or Deleted for one whose records remain
     */
    record Summary(
            String name, String environment, String state, String problem, long pending, long running, long waiting) {
        static Summary of(String name, Optional<OrgView> view, Optional<String> problem, Viewer viewer) {
            boolean suspended =
                    view.map(org -> Boolean.TRUE.equals(org.spec().suspend())).orElse(false);
            return new Summary(
                    name,
                    view.map(org -> org.spec().environment()).orElse(""),
                    problem.isPresent() ? "NotReady" : view.isEmpty() ? "Deleted" : suspended ? "Suspended" : "Ready",
                    problem.orElse(""),
                    viewer.count(name, Phase.PENDING),
                    viewer.count(name, Phase.RUNNING),
                    viewer.count(name, Phase.AWAITING_APPROVAL));
        }
    }

    /**
     * A RunnerManifest.
     *
     * @param terms null if they can't be read
     * @param ready null until the operator has judged it
     */
    record Signed(
            String name,
            @Nullable Manifest terms,
            @Nullable Condition ready,
            String signedBy,
            int warm,
            int starting,
            int poolSize,
            Instant now) {
        static Signed of(RunnerManifest resource, Optional<Manifest> terms, Instant now) {
            Optional<RunnerManifest.Status> status = Optional.ofNullable(resource.getStatus());
            Optional<RunnerManifest.PoolStatus> pool = status.map(RunnerManifest.Status::pool);
            return new Signed(
                    resource.getMetadata().getName(),
                    terms.orElse(null),
                    status.map(RunnerManifest.Status::conditions).stream()
                            .flatMap(List::stream)
                            .filter(condition -> condition.type().equals("Ready"))
                            .findAny()
                            .orElse(null),
                    status.map(RunnerManifest.Status::signedBy).orElse(""),
                    pool.map(RunnerManifest.PoolStatus::ready).orElse(0),
                    pool.map(RunnerManifest.PoolStatus::starting).orElse(0),
                    Optional.ofNullable(resource.getSpec())
                            .map(RunnerManifest.Spec::pool)
                            .map(RunnerManifest.Pool::size)
                            .orElse(0),
                    now);
        }

        public String state() {
            return ready == null ? "Pending" : ready.status().equals("True") ? "Ready" : "NotReady";
        }

        /** How much of its life is left, out of 100. */
        public long life() {
            if (terms == null) {
                return 0;
            }
            long whole = Duration.between(terms.createdAt(), terms.expiresAt()).toSeconds();
            return Math.clamp(100 * Duration.between(now, terms.expiresAt()).toSeconds() / Math.max(whole, 1), 0, 100);
        }
    }

    public List<Period> periods() {
        return List.of(Period.values());
    }
}
