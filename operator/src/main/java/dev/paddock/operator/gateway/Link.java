package dev.paddock.operator.gateway;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import jdk.net.ExtendedSocketOptions;

/** Frames over one TLS connection. One thread reads, and any may send. */
final class Link implements Closeable {
    /** Writes that must reach the runner with nothing between them. */
    interface Burst {
        void write() throws IOException;
    }

    private static final int KEEPALIVE_SECONDS = 30;

    private final Socket socket;
    private final DataInputStream in;
    private final DataOutputStream out;
    private final ReentrantLock sending = new ReentrantLock();
    private volatile long lastActive = System.nanoTime();

    Link(Socket socket, SSLSocketFactory factory) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        // An idle runner sends nothing, so the kernel must notice a node that is gone.
        socket.setKeepAlive(true);
        socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, KEEPALIVE_SECONDS);
        socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, KEEPALIVE_SECONDS / 6);
        var tls = (SSLSocket) factory.createSocket(socket, null, true);
        tls.setEnabledProtocols(new String[] {"TLSv1.3"});
        // The shell is built for CPUs without AES instructions, where this is several times faster.
        tls.setEnabledCipherSuites(new String[] {"TLS_CHACHA20_POLY1305_SHA256"});
        in = new DataInputStream(new BufferedInputStream(tls.getInputStream(), 512));
        out = new DataOutputStream(new BufferedOutputStream(tls.getOutputStream(), 16 << 10));
    }

    static ObjectNode message(String type) {
        return Json.object().put("type", type);
    }

    InetAddress peer() {
        return socket.getInetAddress();
    }

    /** Zero waits for ever. */
    void readTimeout(Duration timeout) throws IOException {
        socket.setSoTimeout((int) timeout.toMillis());
    }

    Frame read(int limit) throws IOException {
        int length = in.readInt();
        Frame.Type type = Frame.Type.of(in.readUnsignedByte());
        int stream = in.readInt();
        if (length < 0 || length > Math.min(limit, type.limit)) {
            throw new ProtocolException("a frame of " + Integer.toUnsignedString(length) + " bytes");
        }
        byte[] payload = new byte[length];
        in.readFully(payload);
        lastActive = System.nanoTime();
        return new Frame(type, stream, payload);
    }

    void send(ObjectNode message) throws IOException {
        send(() -> write(message));
    }

    void send(Burst burst) throws IOException {
        sending.lock();
        try {
            burst.write();
            out.flush();
        } finally {
            sending.unlock();
        }
    }

    /** This and the other writes belong inside a {@link Burst}. */
    void write(ObjectNode message) throws IOException {
        write(Frame.Type.MESSAGE, 0, Json.bytes(message));
    }

    void write(Frame.Type type, int stream, byte[] payload) throws IOException {
        write(type, stream, payload, 0, payload.length);
    }

    void write(Frame.Type type, int stream, byte[] payload, int offset, int length) throws IOException {
        out.writeInt(length);
        out.writeByte(type.code);
        out.writeInt(stream);
        out.write(payload, offset, length);
        lastActive = System.nanoTime();
    }

    void write(Content content) throws IOException {
        content.source().writeTo(new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                write(new byte[] {(byte) b}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int sent = 0; sent < length; sent += Frame.MAX_CONTENT) {
                    Link.this.write(
                            Frame.Type.CONTENT, 0, bytes, offset + sent, Math.min(length - sent, Frame.MAX_CONTENT));
                }
            }
        });
    }

    /** How long nothing has been read or written. */
    Duration idle() {
        return Duration.ofNanos(System.nanoTime() - lastActive);
    }

    /** Closes the socket beneath TLS, which never waits for the other end. */
    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
