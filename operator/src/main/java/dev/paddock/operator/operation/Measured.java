package dev.paddock.operator.operation;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.operator.egress.Receiver;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Map;

/** Passes an answer on, and notes what a result says of it. */
final class Measured implements Receiver {
    private final Receiver receiver;
    private final MessageDigest hasher = Digest.hasher();
    private final ObjectNode head = Json.object();
    private long size;

    Measured(Receiver receiver) {
        this.receiver = receiver;
    }

    @Override
    public OutputStream begin(int status, Map<String, String> headers) throws IOException {
        headers.forEach(head.put("httpStatus", status).putObject("headers")::put);
        return new DigestOutputStream(receiver.begin(status, headers), hasher) {
            @Override
            public void write(int b) throws IOException {
                write(new byte[] {(byte) b}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                super.write(bytes, offset, length);
                size += length;
            }
        };
    }

    void describe(ObjectNode result) {
        result.put("size", size).put("hash", Digest.of(hasher).toString()).setAll(head);
    }
}
