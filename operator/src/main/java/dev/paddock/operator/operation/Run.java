package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.RATE_LIMITED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Refusal;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.operation.ManifestCheck;
import dev.paddock.crds.RunSpec;
import dev.paddock.crds.SandboxRun;
import dev.paddock.operator.egress.Cancellation;
import dev.paddock.operator.gateway.Runner;
import dev.paddock.operator.kube.Signal;
import dev.paddock.operator.ledger.Claim;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.ledger.RunRecord;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A run that has not finished. One thread drives it; any may tell it to end, close, or look again. */
public final class Run {
    private static final int MAX_QUEUED = 256;
    private static final AtomicLong ARRIVALS = new AtomicLong();

    /** The run's pod, and the manifest that it is under. */
    record Seat(Runner runner, Claim claim, Manifest manifest, Instant startedAt) {}

    final RunRecord.Request request;
    final Signal signal = new Signal();

    /** Ends the requests that the gateway makes for the run. */
    final Cancellation cancellation = new Cancellation();

    /** Orders runs that were created in the same second. */
    final long arrival = ARRIVALS.incrementAndGet();

    private final Consumer<Run> changed;
    private final CompletableFuture<RunRecord> finished = new CompletableFuture<>();
    private final SequencedMap<String, Submission> queue = new LinkedHashMap<>();
    private volatile SandboxRun resource;
    private volatile @Nullable Seat seat;
    private volatile @Nullable Refusal waiting;
    private volatile @Nullable Refusal ending;
    private volatile boolean awaitingApproval;
    private boolean closed;
    private int lastDispatch;
    private long operations;

    Run(RunRecord.Request request, SandboxRun resource, Consumer<Run> changed) {
        this.request = request;
        this.resource = resource;
        this.changed = changed;
    }

    public String id() {
        return request.id();
    }

    public RunRecord.Request request() {
        return request;
    }

    /** Whether an operation with this id is in the queue or in the spec. */
    public synchronized boolean expects(String operationId) {
        return queue.containsKey(operationId)
                || Script.of(spec()).stream()
                        .anyMatch(step -> step.envelope().id().equals(operationId));
    }

    /** The name that an operation's grant has, if it needs one: the same after a restart, and never another run's. */
    public String grantName(String operationId) {
        String name = request.name().replace('.', '-');
        return name.substring(0, Math.min(name.length(), 50)) + "-"
                + Digest.of((id() + "/" + operationId).getBytes(UTF_8)).abbreviated();
    }

    public SandboxRun resource() {
        return resource;
    }

    /** Why the run has no pod yet. */
    public Optional<Refusal> waiting() {
        return Optional.ofNullable(waiting);
    }

    /** Pending, Running or AwaitingApproval. */
    public Phase phase() {
        return seat == null ? Phase.PENDING : awaitingApproval ? Phase.AWAITING_APPROVAL : Phase.RUNNING;
    }

    /** Completes with the final record. For a repeat under an idempotency key, that is the first run's. */
    public CompletableFuture<RunRecord> finished() {
        return finished;
    }

    /** Ends the run, and the operation that is running. The first cause is the one that is recorded. */
    public void end(Refusal cause) {
        synchronized (this) {
            if (ending != null) {
                return;
            }
            ending = cause;
            closed = true;
        }
        seated().ifPresent(held -> held.runner().abort(cause));
        cancellation.cancel(cause);
        signal.raise();
    }

    /** Takes no more operations, and ends an interactive run once those that have arrived are done. */
    public synchronized void close() {
        closed = true;
        signal.raise();
    }

    synchronized void update(SandboxRun latest) {
        if (latest.getMetadata().getGeneration() >= resource.getMetadata().getGeneration()) {
            resource = latest;
        }
    }

    RunSpec spec() {
        return resource.getSpec();
    }

    Optional<Seat> seated() {
        return Optional.ofNullable(seat);
    }

    Seat seat() {
        return requireNonNull(seat);
    }

    ManifestCheck manifestCheck() {
        return new ManifestCheck(seat().manifest(), seat().claim().sandbox());
    }

    void seat(Seat held) {
        seat = held;
        waiting = null;
        ending().ifPresent(held.runner()::abort);
    }

    Optional<Refusal> ending() {
        return Optional.ofNullable(ending);
    }

    void throwIfEnding() {
        ending().ifPresent(cause -> {
            throw cause.exception();
        });
    }

    void waitFor(Refusal obstacle) {
        if (!obstacle.equals(waiting)) {
            waiting = obstacle;
            changed();
        }
    }

    void awaitApproval(boolean waits) {
        awaitingApproval = waits;
        changed();
    }

    /** Says that the status has something new to show. */
    void changed() {
        changed.accept(this);
    }

    /** The number for the next capability. */
    synchronized int nextDispatch() {
        return ++lastDispatch;
    }

    /** Counts an operation, and returns how many the run has had. */
    synchronized long countOperation() {
        return ++operations;
    }

    synchronized void resumeCounting(int dispatch, long operationCount) {
        lastDispatch = dispatch;
        operations = operationCount;
    }

    /** Queues an operation, or returns the submission that already has its id. */
    synchronized Submission enqueue(Submission submission) {
        Submission earlier = queue.get(submission.envelope().id());
        if (earlier != null) {
            return earlier;
        }
        if (closed) {
            throw INVALID_REQUEST
                    .because("run %s takes no more operations; start another".formatted(request.name()))
                    .exception();
        }
        if (queue.size() >= MAX_QUEUED) {
            throw RATE_LIMITED
                    .because("run %s already has %d operations waiting; send this one when some are done"
                            .formatted(request.name(), MAX_QUEUED))
                    .exception();
        }
        queue.put(submission.envelope().id(), submission);
        signal.raise();
        return submission;
    }

    /** The operation whose turn it is. It stays in the queue until it is {@link #answered}. */
    synchronized Optional<Submission> next() {
        return queue.values().stream().findFirst();
    }

    synchronized void answered(Submission submission, JsonNode result) {
        queue.remove(submission.envelope().id());
        submission.result().complete(result);
    }

    /** Whether the run is closed and has nothing left to do. */
    synchronized boolean drained() {
        return closed && queue.isEmpty();
    }
}
