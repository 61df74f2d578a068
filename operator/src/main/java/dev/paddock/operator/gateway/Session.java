package dev.paddock.operator.gateway;

import static dev.paddock.core.Reason.UPSTREAM_ERROR;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.operator.kube.Threads;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.math.BigInteger;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One connection of a registered runner. It sorts what arrives: children's connections, and answers to the gateway. */
final class Session {
    private static final int MAX_UNREAD = 8;

    /** The shell relays 64 for a command and for each of four browsers. The rest is slack for those being closed. */
    private static final int MAX_RELAYED = 5 * 64 + 64;

    final Link link;

    /** The highest operation number that the runner had accepted when it connected. */
    final int accepted;

    private final Deque<Frame> unread = new ArrayDeque<>();
    private final ConcurrentMap<Integer, Relayed> relayed = new ConcurrentHashMap<>();
    private final Set<Relayed> ofCommand = ConcurrentHashMap.newKeySet();
    private final ConcurrentMap<Integer, RelayedBrowser> browsers = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable Consumer<Relayed>> nextBrowsers = new AtomicReference<>();
    private volatile @Nullable RelayedBrowser started;
    private volatile Consumer<Relayed> connections = _ -> {};
    private boolean closed;

    Session(Link link, int accepted) {
        this.link = link;
        this.accepted = accepted;
    }

    /** Reads until the connection ends. It never writes, so it can't wait on a runner that waits on it. */
    void pump() throws IOException, InterruptedException {
        link.readTimeout(Duration.ZERO);
        while (true) {
            Frame frame = link.read(Frame.MAX_MESSAGE);
            switch (frame.type()) {
                case MESSAGE -> {
                    if (!tellsOfABrowsersEnd(frame)) {
                        put(frame);
                    }
                }
                case CONTENT, OPERATION -> put(frame);
                case OPEN -> open(frame);
                case DATA, CREDIT, END, RESET -> {
                    Relayed connection = relayed.get(frame.stream());
                    if (connection != null) {
                        connection.receive(frame);
                    }
                }
            }
        }
    }

    void serveConnectionsWith(Consumer<Relayed> server) {
        connections = server;
    }

    /** Ends those of the command. A browser's go on. */
    void endConnections() {
        connections = _ -> {};
        ofCommand.forEach(Relayed::reset);
    }

    /** The next result is that of a browser's start, and this will serve the browser's connections. */
    void expectBrowser(Consumer<Relayed> server) {
        started = null;
        nextBrowsers.set(server);
    }

    /** The browser that the last result announced, even if it has ended since. */
    Optional<RelayedBrowser> startedBrowser() {
        nextBrowsers.set(null);
        return Optional.ofNullable(started);
    }

    /** The next message or content. */
    synchronized Frame take() throws IOException {
        try {
            while (unread.isEmpty()) {
                if (closed) {
                    throw new EOFException("the connection ended");
                }
                wait();
            }
        } catch (InterruptedException _) {
            throw new InterruptedIOException();
        }
        notifyAll();
        return unread.remove();
    }

    void close() {
        link.close();
        endConnections();
        browsers.values().forEach(browser -> browser.ended(UPSTREAM_ERROR.because("its pod lost the connection")));
        relayed.values().forEach(Relayed::reset);
        synchronized (this) {
            closed = true;
            notifyAll();
        }
    }

    synchronized boolean isOpen() {
        return !closed;
    }

    private synchronized void put(Frame frame) throws InterruptedException {
        while (unread.size() >= MAX_UNREAD && !closed) {
            wait();
        }
        unread.add(frame);
        notifyAll();
    }

    /** A browser is noted here, as its start is read, because its streams' frames may come right behind. */
    private boolean tellsOfABrowsersEnd(Frame frame) throws IOException {
        if (browsers.isEmpty() && nextBrowsers.get() == null) {
            return false;
        }
        ObjectNode message = frame.message("output", "result", "browserEnded");
        if (message.path("type").asText().equals("browserEnded")) {
            Optional.ofNullable(browsers.remove(message.path("stream").asInt()))
                    .ifPresent(browser -> browser.ended(message));
            return true;
        }
        JsonNode stream = message.at("/result/stream");
        Consumer<Relayed> server = stream.isInt() ? nextBrowsers.getAndSet(null) : null;
        if (server != null) {
            var browser = new RelayedBrowser(relay(stream.asInt()), server);
            browsers.put(stream.asInt(), browser);
            started = browser;
        }
        return false;
    }

    private Relayed relay(int number) throws ProtocolException {
        var connection = new Relayed(
                link, number, () -> Optional.ofNullable(relayed.remove(number)).ifPresent(ofCommand::remove));
        if (relayed.size() >= MAX_RELAYED || relayed.putIfAbsent(number, connection) != null) {
            throw new ProtocolException("too many connections, or one of them twice");
        }
        return connection;
    }

    private void open(Frame frame) throws ProtocolException {
        Relayed connection = relay(frame.stream());
        Consumer<Relayed> server;
        if (frame.payload().length == 0) {
            ofCommand.add(connection);
            server = connections;
        } else {
            RelayedBrowser owner = browsers.get(new BigInteger(frame.payload()).intValue());
            server = owner == null ? _ -> {} : owner.connections;
        }
        Threads.start("child", () -> {
            try (connection) {
                server.accept(connection);
            } catch (IOException _) {
                // The link broke, which its reader reports.
            }
        });
    }
}
