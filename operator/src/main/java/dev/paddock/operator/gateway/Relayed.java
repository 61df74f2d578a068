package dev.paddock.operator.gateway;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.net.ProtocolException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/** A connection that a child made to the shell's loopback port. Each side sends only as much as it has credit for. */
public final class Relayed implements Closeable {
    private static final int WINDOW = 256 << 10;

    private final Link link;
    private final int number;
    private final Runnable forget;
    private final Deque<ByteBuffer> received = new ArrayDeque<>();
    private final CompletableFuture<Boolean> left = new CompletableFuture<>();
    private int theirCredit = WINDOW;
    private long ourCredit = WINDOW;
    private int consumed;
    private boolean theyEnded;
    private boolean weEnded;
    private boolean gone;

    Relayed(Link link, int number, Runnable forget) {
        this.link = link;
        this.number = number;
        this.forget = forget;
    }

    public InputStream input() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int count = length == 0 ? 0 : take(bytes, offset, length);
                int credit = creditDue();
                if (credit > 0) {
                    link.send(() -> link.write(
                            Frame.Type.CREDIT,
                            number,
                            ByteBuffer.allocate(Integer.BYTES).putInt(credit).array()));
                }
                return count;
            }
        };
    }

    /** Unbuffered. Closing it tells the child that no more will come. */
    public OutputStream output() {
        return new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                write(new byte[] {(byte) b}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int sent = 0; sent < length; ) {
                    int start = offset + sent;
                    int count = spend(Math.min(length - sent, Frame.MAX_DATA));
                    link.send(() -> link.write(Frame.Type.DATA, number, bytes, start, count));
                    sent += count;
                }
            }

            @Override
            public void close() throws IOException {
                end();
            }
        };
    }

    /** Ends our side, so that the child still gets what was written. What it sends from now on is dropped. */
    @Override
    public void close() throws IOException {
        try {
            end();
        } finally {
            reset();
        }
    }

    /** Runs the action, which must not block, once the child has ended its side or the connection is gone. */
    public void onEnd(Runnable action) {
        var _ = left.thenRun(action);
    }

    /** Drops the connection at both ends. */
    void abort() throws IOException {
        synchronized (this) {
            if (gone) {
                return;
            }
            reset();
        }
        link.send(() -> link.write(Frame.Type.RESET, number, new byte[0]));
    }

    synchronized void receive(Frame frame) throws ProtocolException {
        switch (frame.type()) {
            case DATA -> {
                theirCredit -= frame.payload().length;
                if (theirCredit < 0) {
                    throw new ProtocolException("more data than it had credit for");
                }
                if (frame.payload().length > 0) {
                    received.add(ByteBuffer.wrap(frame.payload()));
                }
            }
            case CREDIT -> ourCredit += new BigInteger(1, frame.payload()).longValue();
            case END -> {
                theyEnded = true;
                left.complete(true);
            }
            default -> reset();
        }
        notifyAll();
    }

    synchronized void reset() {
        gone = true;
        forget.run();
        left.complete(true);
        notifyAll();
    }

    private void end() throws IOException {
        synchronized (this) {
            if (weEnded || gone) {
                return;
            }
            weEnded = true;
        }
        link.send(() -> link.write(Frame.Type.END, number, new byte[0]));
    }

    private synchronized int take(byte[] bytes, int offset, int length) throws IOException {
        while (received.isEmpty() && !theyEnded) {
            await();
        }
        ByteBuffer next = received.peek();
        if (next == null) {
            return -1;
        }
        int count = Math.min(length, next.remaining());
        next.get(bytes, offset, count);
        if (!next.hasRemaining()) {
            received.remove();
        }
        consumed += count;
        return count;
    }

    private synchronized int creditDue() {
        int due = consumed >= WINDOW / 2 && !gone ? consumed : 0;
        consumed -= due;
        theirCredit += due;
        return due;
    }

    private synchronized int spend(int wanted) throws IOException {
        while (ourCredit == 0 || gone) {
            await();
        }
        int count = (int) Math.min(wanted, ourCredit);
        ourCredit -= count;
        return count;
    }

    @SuppressWarnings("WaitNotInLoop") // its callers loop
    private void await() throws IOException {
        if (gone) {
            throw new SocketException("the child's connection is gone");
        }
        try {
            wait();
        } catch (InterruptedException _) {
            throw new InterruptedIOException();
        }
    }
}
