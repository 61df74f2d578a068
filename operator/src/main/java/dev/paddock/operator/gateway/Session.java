package dev.paddock.operator.gateway;

import dev.paddock.operator.kube.Threads;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Consumer;

/** One connection of a registered runner. It sorts what arrives: children's connections, and answers to the gateway. */
final class Session {
    private static final int MAX_UNREAD = 8;
    private static final int MAX_RELAYED = 256;

    final Link link;

    /** The highest operation number that the runner had accepted when it connected. */
    final int accepted;

    private final Deque<Frame> unread = new ArrayDeque<>();
    private final ConcurrentMap<Integer, Relayed> relayed = new ConcurrentHashMap<>();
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
                case MESSAGE, CONTENT, OPERATION -> put(frame);
                case OPEN -> open(frame.stream());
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

    void endConnections() {
        connections = _ -> {};
        relayed.values().forEach(Relayed::reset);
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

    private void open(int number) throws ProtocolException {
        var connection = new Relayed(link, number, () -> relayed.remove(number));
        if (relayed.size() >= MAX_RELAYED || relayed.putIfAbsent(number, connection) != null) {
            throw new ProtocolException("too many connections, or one of them twice");
        }
        Consumer<Relayed> server = connections;
        Threads.start("child", () -> {
            try (connection) {
                server.accept(connection);
            } catch (IOException _) {
                // The link broke, which its reader reports.
            }
        });
    }
}
