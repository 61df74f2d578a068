package dev.paddock.operator.telemetry;

import static java.util.Objects.requireNonNullElse;

import dev.paddock.crds.Api;
import dev.paddock.crds.CapabilityGrant;
import dev.paddock.crds.Condition;
import dev.paddock.crds.Org;
import dev.paddock.crds.RunStatus;
import dev.paddock.crds.RunnerManifest;
import dev.paddock.crds.SandboxRun;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.telemetry.Gauges.Gauge;
import dev.paddock.operator.trust.Catalog;
import dev.paddock.operator.trust.Gatekeeper;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts the resources as the reconcilers' caches hold them, when Prometheus asks and at no other time. */
@Singleton
public final class Census {
    private static final List<String> IN_FLIGHT = Stream.of(Phase.values())
            .filter(phase -> !phase.isFinal())
            .map(Phase::toString)
            .toList();

    private final List<Supplier<Stream<? extends HasMetadata>>> caches = new CopyOnWriteArrayList<>();
    private final Catalog catalog;
    private final Gatekeeper gatekeeper;
    private final Clock clock;

    Census(Catalog catalog, Gatekeeper gatekeeper, Clock clock) {
        this.catalog = catalog;
        this.gatekeeper = gatekeeper;
        this.clock = clock;
    }

    /** Call this once the cache is filled. A replica that stands by follows none. */
    public void follow(Supplier<Stream<? extends HasMetadata>> cache) {
        caches.add(cache);
    }

    boolean isActive() {
        return !caches.isEmpty();
    }

    void take(Gauges gauges) {
        Set<String> orgs = catalog.orgNames();
        caches.stream().flatMap(Supplier::get).forEach(resource -> {
            if (resource instanceof Org org) {
                count(org, gauges);
            } else {
                catalog.tenancy(resource.getMetadata().getNamespace())
                        .filter(tenancy -> orgs.contains(tenancy.org()))
                        .ifPresent(tenancy -> count(resource, tenancy.org(), gauges));
            }
        });
    }

    private static void count(Org resource, Gauges gauges) {
        String org = resource.getMetadata().getName();
        if (resource.getStatus() != null) {
            for (Condition each : listed(resource.getStatus().conditions())) {
                gauges.add(Gauge.ORG_CONDITION, truth(each), "org", org, "condition", each.type());
            }
        }
        // A zero tells "none" from "not reported".
        IN_FLIGHT.forEach(phase -> gauges.add(Gauge.RUNS_IN_FLIGHT, 0, "org", org, "phase", phase));
        Stream.of(Gauge.DEAD_LETTERS, Gauge.APPROVALS_PENDING, Gauge.APPROVAL_LONGEST_WAIT_SECONDS)
                .forEach(gauge -> gauges.add(gauge, 0, "org", org));
    }

    private void count(HasMetadata resource, String org, Gauges gauges) {
        switch (resource) {
            case RunnerManifest manifest when manifest.getStatus() != null -> count(manifest, org, gauges);
            case SandboxRun run -> count(run, org, gauges);
            case CapabilityGrant grant
            when grant.getStatus() != null && "Pending".equals(grant.getStatus().phase()) -> {
                Duration wait =
                        Duration.between(Instant.parse(grant.getMetadata().getCreationTimestamp()), clock.instant());
                gauges.add(Gauge.APPROVALS_PENDING, 1, "org", org);
                gauges.raise(Gauge.APPROVAL_LONGEST_WAIT_SECONDS, wait.toMillis() / 1e3, "org", org);
            }
            default -> {}
        }
    }

    private void count(RunnerManifest resource, String org, Gauges gauges) {
        String name = resource.getMetadata().getName();
        String[] labels = {"org", org, "manifest", name};
        for (Condition each : listed(resource.getStatus().conditions())) {
            gauges.add(Gauge.MANIFEST_CONDITION, truth(each), "org", org, "manifest", name, "condition", each.type());
        }
        gatekeeper
                .manifest(resource.getMetadata().getNamespace(), name)
                .ifPresent(manifest -> gauges.add(
                        Gauge.MANIFEST_EXPIRY_TIMESTAMP_SECONDS,
                        manifest.expiresAt().toEpochMilli() / 1e3,
                        labels));
        RunnerManifest.PoolStatus pool = resource.getStatus().pool();
        if (pool != null) {
            gauges.add(Gauge.POOL_WANTED_PODS, pool.size(), labels);
            gauges.add(Gauge.POOL_READY_PODS, pool.ready(), labels);
        }
    }

    private static void count(SandboxRun run, String org, Gauges gauges) {
        RunStatus status = run.getStatus();
        String phase = status == null || status.phase() == null ? Phase.PENDING.toString() : status.phase();
        if (IN_FLIGHT.contains(phase)) {
            gauges.add(Gauge.RUNS_IN_FLIGHT, 1, "org", org, "phase", phase);
        }
        if ("true".equals(run.getMetadata().getLabels().get(Api.DEAD_LETTER_LABEL))) {
            gauges.add(Gauge.DEAD_LETTERS, 1, "org", org);
        }
    }

    private static List<Condition> listed(@Nullable List<Condition> conditions) {
        return requireNonNullElse(conditions, List.of());
    }

    private static int truth(Condition condition) {
        return "True".equals(condition.status()) ? 1 : 0;
    }
}
