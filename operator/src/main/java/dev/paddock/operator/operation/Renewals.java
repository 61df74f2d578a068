package dev.paddock.operator.operation;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.core.Digest;
import dev.paddock.core.RefusedException;
import dev.paddock.core.ledger.EventType;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.operator.kube.Events;
import dev.paddock.operator.ledger.Claim;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.trust.Admitted;
import dev.paddock.operator.trust.Gatekeeper;
import jakarta.inject.Singleton;
import java.time.Clock;

/** Answers a runner that asks, between operations, for a renewed manifest. */
@Singleton
final class Renewals {
    /** The manifest for which a run has recorded that there is no renewal. Only the first failure is news. */
    private final Cache<Run, Digest> reported = Caffeine.newBuilder().weakKeys().build();

    private final Gatekeeper gatekeeper;
    private final Ledger ledger;
    private final Deadlines deadlines;
    private final Events events;
    private final Clock clock;

    Renewals(Gatekeeper gatekeeper, Ledger ledger, Deadlines deadlines, Events events, Clock clock) {
        this.gatekeeper = gatekeeper;
        this.ledger = ledger;
        this.deadlines = deadlines;
        this.events = events;
        this.clock = clock;
    }

    /** For an operation that the shell doesn't perform, and so can't ask after. */
    boolean isDue(Run run) {
        return !clock.instant().isBefore(run.seat().manifest().refreshAt());
    }

    void attempt(Run run) {
        Manifest current = run.seat().manifest();
        try {
            Admitted offered = gatekeeper.admit(run.request.namespace(), current.name());
            if (offered.manifest().renews(current)) {
                renew(run, offered);
            } else {
                fail(run, "it has not been signed anew with the same terms and a later expiresAt");
            }
        } catch (RefusedException e) {
            fail(run, e.refusal().message());
        }
    }

    private void renew(Run run, Admitted offered) {
        Run.Seat seat = run.seat();
        Manifest renewal = offered.manifest();
        Claim claim = seat.claim().renewed(renewal, offered.signature());
        ledger.write(run.id(), writer -> {
            writer.renew(claim);
            writer.append(
                    EventType.RUNNER_MANIFEST_REFRESHED,
                    Entries.context(claim)
                            .put("previousManifestHash", seat.manifest().hash().toString())
                            .setAll(Entries.manifest(offered)));
        });
        run.seat(new Run.Seat(seat.runner(), claim, renewal, seat.startedAt()));
        seat.runner().renew(renewal, clock.instant());
        deadlines.rearm(run);
        events.normal(
                run.resource(),
                "ManifestRefreshed",
                "manifest %s now lasts until %s".formatted(renewal.name(), renewal.expiresAt()));
        run.changed();
    }

    private void fail(Run run, String why) {
        Manifest current = run.seat().manifest();
        if (!current.hash().equals(reported.asMap().put(run, current.hash()))) {
            String message = "manifest %s expires at %s, and there is no renewal: %s"
                    .formatted(current.name(), current.expiresAt(), why);
            ledger.write(
                    run.id(),
                    writer -> writer.append(
                            EventType.RUNNER_MANIFEST_REFRESH_FAILED,
                            Entries.context(run).put("message", message)));
            events.warning(run.resource(), "ManifestRefreshFailed", message);
        }
    }
}
