package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.RUNNER_LOST;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Names;
import dev.paddock.core.RefusedException;
import dev.paddock.core.ledger.EventType;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.manifest.Sandbox;
import dev.paddock.core.manifest.SandboxMode;
import dev.paddock.crds.Mode;
import dev.paddock.operator.gateway.Runner;
import dev.paddock.operator.kube.Events;
import dev.paddock.operator.kube.Threads;
import dev.paddock.operator.ledger.Artifact;
import dev.paddock.operator.ledger.Claim;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.pool.Lease;
import dev.paddock.operator.pool.Pods;
import dev.paddock.operator.trust.Admitted;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Makes a leased pod a run's own, and records what it is. */
@Singleton
final class Claims {
    /** A run that is over sooner never costs a write for its pod's label. */
    private static final Duration LABEL_DELAY = Duration.ofMillis(100);

    private final Ledger ledger;
    private final Pods pods;
    private final Renewals renewals;
    private final Events events;
    private final Clock clock;

    Claims(Ledger ledger, Pods pods, Renewals renewals, Events events, Clock clock) {
        this.ledger = ledger;
        this.pods = pods;
        this.renewals = renewals;
        this.events = events;
        this.clock = clock;
    }

    static Sandbox sandbox(Run run, Manifest manifest) {
        return Sandbox.choose(
                requireNonNullElse(run.spec().sandboxModes(), List.<Mode>of()).stream()
                        .map(mode -> SandboxMode.parse(mode.toString()))
                        .toList(),
                manifest);
    }

    /**
     * Returns false if the pod turns out to be dead. The inputs go in before the claim is recorded: nothing runs until
     * then, and a pod that no record names is deleted, so trying another is safe.
     */
    boolean claim(Run run, Lease lease, Inputs.Resolved inputs) {
        Runner runner = lease.runner();
        Admitted admitted = lease.admitted();
        Manifest manifest = admitted.manifest();
        boolean asksForRenewal;
        try {
            Sandbox sandbox = sandbox(run, manifest);
            if (!lease.loaded().equals(manifest.hash())) {
                runner.renew(manifest, clock.instant());
            }
            asksForRenewal = runner.stage(run.id(), sandbox, inputs.contents());
            var claim = new Claim(
                    lease.pod(),
                    lease.podUid(),
                    runner.secretHash(),
                    runner.keys().id(),
                    admitted.limits().workspaceBytes(),
                    admitted.limits().processes(),
                    manifest.canonical(),
                    admitted.signature(),
                    manifest.hash(),
                    manifest.runnerHash(),
                    manifest.policyHash(),
                    sandbox);
            record(run, lease, claim, inputs.artifacts());
            run.seat(new Run.Seat(runner, claim, manifest, clock.instant()));
        } catch (RuntimeException e) {
            runner.release();
            if (e instanceof RefusedException refused && refused.refusal().reason() == RUNNER_LOST) {
                return false;
            }
            throw e;
        }
        run.changed();
        Threads.after(LABEL_DELAY, "label", () -> {
            if (!run.finished().isDone()) {
                pods.label(run.request.namespace(), lease.pod(), run.request.name());
            }
        });
        if (asksForRenewal) {
            renewals.attempt(run);
        }
        return true;
    }

    private void record(Run run, Lease lease, Claim claim, List<Artifact> inputs) {
        Admitted admitted = lease.admitted();
        Manifest manifest = admitted.manifest();
        List<String> hazards = claim.sandbox().files() == SandboxMode.DANGER_FULL_ACCESS
                ? manifest.hazards()
                : manifest.hazardsInEveryMode();
        Supplier<ObjectNode> context = () -> Entries.context(claim);
        ledger.write(run.id(), writer -> {
            writer.claim(claim);
            writer.append(
                    EventType.RUNNER_SELECTED,
                    context.get()
                            .put("pod", claim.podName())
                            .put("podUid", claim.podUid())
                            .put("image", manifest.image())
                            .put("runnerIdentity", manifest.runnerIdentity())
                            .set(
                                    "sandboxModes",
                                    Json.MAPPER.valueToTree(claim.sandbox().names())));
            writer.append(
                    EventType.RUNNER_STARTED,
                    context.get().set("report", lease.report().recorded()));
            writer.append(
                    EventType.RUNNER_POLICY_LOADED,
                    context.get()
                            .put(
                                    "orgPolicyHash",
                                    admitted.org().trust().policyHash().toString()));
            writer.append(EventType.RUNNER_MANIFEST_LOADED, context.get().setAll(Entries.manifest(admitted)));
            if (!hazards.isEmpty()) {
                writer.append(EventType.SANDBOX_DANGER, context.get().set("hazards", Json.MAPPER.valueToTree(hazards)));
            }
            inputs.forEach(input -> writer.artifact(input, context.get()));
        });
        if (!hazards.isEmpty()) {
            events.warning(
                    run.resource(),
                    "DangerousSandbox",
                    "the run has %s, which only a development Org may use".formatted(Names.listed(hazards)));
        }
    }
}
