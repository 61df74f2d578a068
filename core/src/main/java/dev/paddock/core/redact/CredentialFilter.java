package dev.paddock.core.redact;

import java.io.IOException;
import java.io.OutputStream;

/** Redacts credentials from a stream of any length. It holds back only as much as one match can span. */
final class CredentialFilter extends OutputStream {
    private static final int CHUNK = 8192;

    private final CredentialSearch search;
    private final OutputStream out;
    private final byte[] buffer;
    private int size;

    /** The buffer's bytes before this index have been written, or belong to a match. */
    private int done;

    CredentialFilter(CredentialSearch search, OutputStream out) {
        this.search = search;
        this.out = out;
        this.buffer = new byte[CHUNK + 2 * search.reach()];
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int taken = 0; taken < length; ) {
            int count = Math.min(length - taken, buffer.length - size);
            System.arraycopy(bytes, offset + taken, buffer, size, count);
            size += count;
            taken += count;
            if (size == buffer.length) {
                drain(size - search.reach());
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (out) {
            drain(size);
        }
    }

    private void drain(int until) throws IOException {
        for (int at = 0; at < until; at++) {
            int end = search.end(buffer, at, size);
            if (end > done) {
                if (at >= done) {
                    out.write(buffer, done, at - done);
                    out.write(Redactor.MARK_BYTES);
                }
                done = end;
            }
        }
        if (done < until) {
            out.write(buffer, done, until - done);
        }
        System.arraycopy(buffer, until, buffer, 0, size - until);
        size -= until;
        done = Math.max(0, done - until);
    }
}
