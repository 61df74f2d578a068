package dev.paddock.operator.operation;

import static dev.paddock.core.Reason.CANCELLED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.net.Method;
import dev.paddock.core.net.Url;
import dev.paddock.core.operation.Envelope;
import dev.paddock.core.operation.HttpRequest;
import dev.paddock.core.operation.Operation.ExecArgv;
import dev.paddock.operator.egress.Caller;
import dev.paddock.operator.egress.Cancellation;
import dev.paddock.operator.egress.ChildProxy;
import dev.paddock.operator.egress.Receiver;
import dev.paddock.operator.egress.Relays;
import dev.paddock.operator.gateway.Relayed;
import dev.paddock.operator.ledger.Ledger;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** What the child of one command asks of the proxy. Each call is an operation of its own, outside the run's queue. */
final class ChildCalls implements ChildProxy.Calls, AutoCloseable {
    /** One call: how to read it, and how to send it once it is allowed. */
    record Child(
            Call parent,
            ExecArgv command,
            Envelope envelope,
            Supplier<HttpRequest> reader,
            BiFunction<Call, HttpRequest, ObjectNode> sender) {}

    /** No agent can put this in an id. */
    private static final char SEPARATOR = '~';

    private final Call parent;
    private final ExecArgv command;
    private final OperationPath path;
    private final InGateway inGateway;
    private final Ledger ledger;
    private final String token;
    private final ChildProxy proxy;
    private final Cancellation cancellation = new Cancellation();
    private final Cancellation.Scope withinRun;
    private final AtomicLong count = new AtomicLong();
    private final ReadWriteLock underWay = new ReentrantReadWriteLock();

    ChildCalls(
            Call parent,
            ExecArgv command,
            int number,
            OperationPath path,
            InGateway inGateway,
            Relays relays,
            Ledger ledger) {
        this.parent = parent;
        this.command = command;
        this.path = path;
        this.inGateway = inGateway;
        this.ledger = ledger;
        // Derived, so that the next operator arrives at the token that a running child already holds.
        token = Digest.of(parent.run()
                        .seat()
                        .runner()
                        .keys()
                        .capability(parent.run().id(), number, "proxy token".getBytes(UTF_8)))
                .hex();
        proxy = new ChildProxy(relays, token, this, cancellation);
        withinRun = cancellation.within(parent.run().cancellation);
    }

    /** The id of the command whose child made the operation, if one did. */
    static Optional<String> parentOf(String operationId) {
        int end = operationId.indexOf(SEPARATOR);
        return end < 0 ? Optional.empty() : Optional.of(operationId.substring(0, end));
    }

    String token() {
        return token;
    }

    void serve(Relayed connection) {
        try {
            proxy.serve(connection.input(), connection.output());
        } catch (IOException _) {
            // The child has gone, or the answer broke off and the child sees it unfinished.
        }
    }

    @Override
    public void tool(ObjectNode args, Receiver receiver) {
        perform(
                args,
                () -> HttpRequest.read(args, command.timeoutMs()),
                (call, request) -> inGateway.send(call, request, cancellation, receiver));
    }

    @Override
    public void host(Method method, Url url, ToIntFunction<Caller> relay) {
        HttpRequest relayed = HttpRequest.relayed(method, url, command.timeoutMs());
        perform(
                relayed.args(),
                () -> relayed,
                (call, request) -> inGateway.timed(
                        call, request, (caller, result) -> result.put("httpStatus", relay.applyAsInt(caller))));
    }

    /** Ends the calls that are under way, and returns once each has its result. */
    @Override
    public void close() {
        cancellation.cancel(CANCELLED.because("the command that made the call has ended"));
        underWay.writeLock().lock();
        try {
            withinRun.close();
        } finally {
            underWay.writeLock().unlock();
        }
    }

    private void perform(
            ObjectNode args, Supplier<HttpRequest> reader, BiFunction<Call, HttpRequest, ObjectNode> sender) {
        underWay.readLock().lock();
        try {
            cancellation.refusal().ifPresent(refusal -> {
                throw refusal.exception();
            });
            var envelope = new Envelope(
                    nextId(), "http_request", args, parent.envelope().correlationId(), null);
            JsonNode result = path.perform(new Child(parent, command, envelope, reader, sender));
            if (!result.has("httpStatus")) {
                throw Results.refusal(result).orElseThrow().exception();
            }
        } finally {
            underWay.readLock().unlock();
        }
    }

    /** Skips those that were given out before a restart. */
    private String nextId() {
        String id;
        do {
            id = parent.envelope().id() + SEPARATOR + count.incrementAndGet();
        } while (ledger.operation(parent.run().id(), id).isPresent());
        return id;
    }
}
