package dev.paddock.e2e.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.e2e.harness.Unchecked;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The gateway's end of a relayed connection. Reading gives credit, and writing waits for it. */
final class Stream extends InputStream {

    static final int WINDOW = 256 * 1024;

    private static final ByteBuffer ENDED = ByteBuffer.allocate(0);

    private final Channel channel;
    private final int number;
    private final BlockingQueue<ByteBuffer> arrived = new LinkedBlockingQueue<>();
    private final Semaphore credit = new Semaphore(WINDOW);
    private ByteBuffer current = ByteBuffer.allocate(0);
    private boolean ended;
    private volatile boolean reset;
    private volatile int owner;

    Stream(Channel channel, int number) {
        this.channel = channel;
        this.number = number;
    }

    void take(int type, byte[] payload) {
        switch (type) {
            case Channel.OPEN ->
                owner = payload.length == 0 ? 0 : ByteBuffer.wrap(payload).getInt();
            case Channel.DATA -> arrived.add(ByteBuffer.wrap(payload));
            case Channel.CREDIT -> credit.release(ByteBuffer.wrap(payload).getInt());
            default -> {
                reset = type == Channel.RESET;
                arrived.add(ENDED);
            }
        }
    }

    int number() {
        return number;
    }

    /** The stream of the browser that made this connection, or 0. */
    int owner() {
        return owner;
    }

    boolean wasReset() {
        return reset;
    }

    @Override
    public int available() {
        return current.remaining()
                + arrived.stream().mapToInt(ByteBuffer::remaining).sum();
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        if (length > 0 && !current.hasRemaining() && !ended) {
            current = Channel.next(arrived);
            ended = !current.hasRemaining();
            channel.send(
                    Channel.CREDIT,
                    number,
                    ByteBuffer.allocate(4).putInt(current.remaining()).array());
        }
        int count = Math.min(length, current.remaining());
        current.get(into, offset, count);
        return ended ? -1 : count;
    }

    /** The text up to and including {@code ending}, or to the end of the stream. */
    String readThrough(String ending) {
        var text = new StringBuilder();
        while (text.indexOf(ending, Math.max(0, text.length() - ending.length())) < 0) {
            int next = read();
            if (next < 0) {
                break;
            }
            text.append((char) next);
        }
        return text.toString();
    }

    void write(byte[] bytes) {
        for (int at = 0; at < bytes.length; at += 32768) {
            byte[] part = Arrays.copyOfRange(bytes, at, Math.min(at + 32768, bytes.length));
            assertThat(Unchecked.call(() -> credit.tryAcquire(part.length, 60, TimeUnit.SECONDS)))
                    .as("credit")
                    .isTrue();
            channel.send(Channel.DATA, number, part);
        }
    }

    void sendEnd() {
        channel.send(Channel.END, number, new byte[0]);
    }

    void sendReset() {
        channel.send(Channel.RESET, number, new byte[0]);
    }
}
