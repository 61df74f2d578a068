package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Json.yaml;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Unchecked;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One connection from a shell, as frames. */
final class Channel implements AutoCloseable {

    static final int MESSAGE = 1;
    static final int OPERATION = 2;
    static final int CONTENT = 3;
    static final int OPEN = 4;
    static final int DATA = 5;
    static final int CREDIT = 6;
    static final int END = 7;
    static final int RESET = 8;

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Frame(int type, byte[] payload) {}

    /** A {@code result} message, and the outputs before it: files by their path, the others by their kind. */
    record Delivery(JsonNode message, Map<String, byte[]> outputs) {
        JsonNode result() {
            ObjectNode result = message.get("result").deepCopy();
            outputs.forEach(
                    (name, bytes) -> result.put(name, new String(bytes, 0, Math.min(bytes.length, 4096), UTF_8)));
            return result;
        }
    }

    private final Socket socket;
    private final DataOutputStream out;
    private final BlockingQueue<Frame> frames = new LinkedBlockingQueue<>();
    private final Map<Integer, Stream> streams = new ConcurrentHashMap<>();
    private final BlockingQueue<Stream> opened = new LinkedBlockingQueue<>();
    private volatile Consumer<Stream> onOpen = opened::add;

    Channel(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
        Thread.ofVirtual().start(this::readFrames);
    }

    private void readFrames() {
        try (var in = new DataInputStream(new BufferedInputStream(socket.getInputStream()))) {
            while (true) {
                byte[] payload = new byte[in.readInt()];
                int type = in.readByte();
                int number = in.readInt();
                in.readFully(payload);
                if (type <= CONTENT) {
                    frames.add(new Frame(type, payload));
                } else {
                    stream(number).take(type, payload);
                    if (type == OPEN) {
                        onOpen.accept(stream(number));
                    }
                }
            }
        } catch (IOException e) {
            frames.add(new Frame(0, e.toString().getBytes(UTF_8)));
        }
    }

    Stream stream(int number) {
        return streams.computeIfAbsent(number, _ -> new Stream(this, number));
    }

    /** The next connection that a child makes. */
    Stream accept() {
        return next(opened);
    }

    /** From now on, each connection is served in a thread of its own instead. */
    void onOpen(Consumer<Stream> server) {
        onOpen = stream -> Thread.ofVirtual().start(() -> server.accept(stream));
    }

    static <T> T next(BlockingQueue<T> queue) {
        T item = Unchecked.call(() -> queue.poll(Long.getLong("wait.seconds", 60), TimeUnit.SECONDS));
        assertThat(item).as("something from the shell").isNotNull();
        return item;
    }

    synchronized void send(int type, int stream, byte[] payload) {
        Unchecked.call(() -> {
            out.writeInt(payload.length);
            out.writeByte(type);
            out.writeInt(stream);
            out.write(payload);
            out.flush();
            return payload;
        });
    }

    /** Sends a message, given as YAML. */
    void say(String message) {
        say(yaml(message));
    }

    void say(JsonNode message) {
        send(MESSAGE, 0, message.toString().getBytes(UTF_8));
    }

    void sendContent(byte[] content) {
        for (int at = 0; at < content.length; at += 65536) {
            send(CONTENT, 0, Arrays.copyOfRange(content, at, Math.min(at + 65536, content.length)));
        }
    }

    JsonNode expect(String... types) {
        Frame frame = next(frames);
        String text = new String(frame.payload(), UTF_8);
        assertThat(frame.type()).as(text).isEqualTo(MESSAGE);
        JsonNode message = Json.parse(text);
        assertThat(message.get("type").asText()).as(text).isIn((Object[]) types);
        return message;
    }

    Delivery delivery() {
        var outputs = new LinkedHashMap<String, byte[]>();
        while (true) {
            JsonNode message = expect("output", "result");
            if (message.has("result")) {
                return new Delivery(message, outputs);
            }
            var content = ByteBuffer.allocate(message.get("size").asInt());
            while (content.hasRemaining()) {
                Frame frame = next(frames);
                assertThat(frame.type()).isEqualTo(CONTENT);
                content.put(frame.payload());
            }
            outputs.put(message.path("path").asText(message.get("kind").asText()), content.array());
        }
    }

    /** The shell hangs up without another word. */
    void expectEnd() {
        Frame frame = next(frames);
        assertThat(frame.type()).as(new String(frame.payload(), UTF_8)).isZero();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
