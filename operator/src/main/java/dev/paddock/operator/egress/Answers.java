package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.OUTPUT_LIMIT_EXCEEDED;
import static dev.paddock.core.Reason.UPSTREAM_ERROR;

import dev.paddock.core.net.Headers;
import dev.paddock.core.redact.Redactor;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.hc.client5.http.entity.DeflateInputStream;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;

/** Reads an upstream's answer so that nothing in it escapes redaction. */
final class Answers {
    private static final int MAX_ENCODINGS = 3;
    private static final int MAX_HEADER_CHARS = 16 * 1024;
    private static final int SMALL_BYTES = 128 * 1024;
    private static final byte[] GZIP = {0x1f, (byte) 0x8b, 8};

    /** A cookie is a credential of the upstream's making. The rest describe bytes that redaction may have changed. */
    private static final Set<String> WITHHELD =
            Set.of("set-cookie", "set-cookie2", "content-encoding", "content-md5", "content-digest", "repr-digest");

    private Answers() {}

    /** The headers that a caller may see, by their names in lower case, up to 16 KiB in all. */
    static Map<String, String> headers(ClassicHttpResponse response, Redactor redactor) {
        var headers = new TreeMap<String, String>();
        int room = MAX_HEADER_CHARS;
        for (Header header : response.getHeaders()) {
            String name = header.getName().toLowerCase(Locale.ROOT);
            room -= name.length() + header.getValue().length();
            if (room >= 0
                    && !WITHHELD.contains(name)
                    && !Headers.ofTheConnection(name)
                    && redactor.redact(header.getName()).equals(header.getName())) {
                headers.merge(name, redactor.redact(header.getValue()), (first, next) -> first + ", " + next);
            }
        }
        return headers;
    }

    /** The body with its content encodings undone. One that can't be undone can't be searched, and is refused. */
    static InputStream decoded(ClassicHttpResponse response) throws IOException {
        if (response.getEntity() == null || response.getEntity().getContentLength() == 0) {
            return InputStream.nullInputStream();
        }
        List<String> encodings = Arrays.stream(response.getHeaders("content-encoding"))
                .flatMap(header -> Arrays.stream(header.getValue().split(",")))
                .map(name -> name.strip().toLowerCase(Locale.ROOT))
                .filter(name -> !name.isEmpty() && !name.equals("identity"))
                .toList();
        if (encodings.size() > MAX_ENCODINGS
                || !Set.of("gzip", "x-gzip", "deflate").containsAll(encodings)) {
            throw UPSTREAM_ERROR
                    .because("the answer has a Content-Encoding other than gzip or deflate, so it can't be redacted")
                    .exception();
        }
        InputStream body = response.getEntity().getContent();
        for (String encoding : encodings.reversed()) {
            body = encoding.equals("deflate") ? new DeflateInputStream(body) : new GZIPInputStream(body, 8192);
        }
        return body;
    }

    /**
     * Redacts a body into {@code out}, which stays open. After a failure the last bytes are not written: they might be
     * the start of a credential.
     *
     * @param unpack whether a gzip file is unpacked to be searched, and packed again
     * @param onLarge called before more than a little of the body is held in memory
     */
    static void copy(
            InputStream body, Redactor redactor, boolean unpack, long maxBytes, Runnable onLarge, OutputStream out)
            throws IOException {
        var peeked = new PushbackInputStream(body, GZIP.length);
        byte[] start = peeked.readNBytes(GZIP.length);
        peeked.unread(start);
        boolean packed = unpack && Arrays.equals(start, GZIP);
        InputStream in = packed ? new GZIPInputStream(peeked, 8192) : peeked;
        OutputStream redacting = redactor.redacting(packed ? new GZIPOutputStream(keptOpen(out)) : keptOpen(out));
        byte[] buffer = new byte[16 * 1024];
        long total = 0;
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
            total += count;
            if (total > maxBytes) {
                throw OUTPUT_LIMIT_EXCEEDED
                        .because("the answer is longer than the manifest's maxOutputBytes, %d; ask for less at a time"
                                .formatted(maxBytes))
                        .exception();
            }
            if (total > SMALL_BYTES && total - count <= SMALL_BYTES && !redactor.streams()) {
                onLarge.run();
            }
            redacting.write(buffer, 0, count);
        }
        redacting.close();
    }

    private static OutputStream keptOpen(OutputStream stream) {
        return new FilterOutputStream(stream) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                out.write(bytes, offset, length);
            }

            @Override
            public void close() {}
        };
    }
}
