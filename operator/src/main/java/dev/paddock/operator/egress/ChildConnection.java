package dev.paddock.operator.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ContentLengthStrategy;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpRequestFactory;
import org.apache.hc.core5.http.HttpVersion;
import org.apache.hc.core5.http.impl.DefaultContentLengthStrategy;
import org.apache.hc.core5.http.impl.EnglishReasonPhraseCatalog;
import org.apache.hc.core5.http.impl.io.ChunkedInputStream;
import org.apache.hc.core5.http.impl.io.ChunkedOutputStream;
import org.apache.hc.core5.http.impl.io.ContentLengthInputStream;
import org.apache.hc.core5.http.impl.io.DefaultHttpRequestParser;
import org.apache.hc.core5.http.impl.io.DefaultHttpResponseWriter;
import org.apache.hc.core5.http.impl.io.IdentityInputStream;
import org.apache.hc.core5.http.impl.io.IdentityOutputStream;
import org.apache.hc.core5.http.impl.io.SessionInputBufferImpl;
import org.apache.hc.core5.http.impl.io.SessionOutputBufferImpl;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.jspecify.annotations.Nullable;

/** The server's side of HTTP/1.1, on a connection that a child made and the shell relays. */
final class ChildConnection {
    private static final int BUFFER_BYTES = 16 * 1024;

    /** An answer up to this size is held back whole, and so is sent with its length. */
    private static final int HELD_BYTES = 64 * 1024;

    /** A request's head, with the target as it was written. */
    static final class Head extends BasicClassicHttpRequest {
        private static final long serialVersionUID = 1L;

        final String target;

        Head(String method, String target) {
            super(method, "/");
            this.target = target;
        }

        Optional<String> header(String name) {
            return Optional.ofNullable(getFirstHeader(name)).map(Header::getValue);
        }

        boolean last() {
            return !HttpVersion.HTTP_1_1.equals(getVersion())
                    || header("connection").filter("close"::equalsIgnoreCase).isPresent();
        }
    }

    private static final HttpRequestFactory<ClassicHttpRequest> HEADS = new HttpRequestFactory<>() {
        @Override
        public ClassicHttpRequest newHttpRequest(String method, String target) {
            return new Head(method, target);
        }

        @Override
        public ClassicHttpRequest newHttpRequest(String method, URI target) {
            return new Head(method, target.toString());
        }
    };

    private final InputStream in;
    private final OutputStream out;
    private final SessionInputBufferImpl inBuffer =
            new SessionInputBufferImpl(BUFFER_BYTES, Pool.HEAD_LIMITS.getMaxLineLength());
    private final SessionOutputBufferImpl outBuffer = new SessionOutputBufferImpl(BUFFER_BYTES);
    private final DefaultHttpRequestParser parser = new DefaultHttpRequestParser(Pool.HEAD_LIMITS, null, HEADS);

    ChildConnection(InputStream in, OutputStream out) {
        this.in = in;
        this.out = out;
    }

    /** Empty once the child has closed the connection. */
    Optional<Head> next() throws IOException, HttpException {
        return Optional.ofNullable((Head) parser.parse(inBuffer, in));
    }

    /** The length of a request's body: 0 without one, and negative when it comes in chunks. */
    static long length(Head head) throws HttpException {
        long length = DefaultContentLengthStrategy.INSTANCE.determineLength(head);
        return length == ContentLengthStrategy.UNDEFINED ? 0 : length;
    }

    InputStream body(Head head) throws IOException, HttpException {
        if (head.header("expect").isPresent()) {
            out.write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1));
            out.flush();
        }
        long length = length(head);
        return length < 0
                ? new ChunkedInputStream(inBuffer, in, Pool.HEAD_LIMITS)
                : new ContentLengthInputStream(inBuffer, in, length);
    }

    /** Accepts a CONNECT, and gives whatever the child sends from now on. */
    InputStream tunnel() throws IOException {
        out.write("HTTP/1.1 200 Connection established\r\n\r\n".getBytes(ISO_8859_1));
        out.flush();
        return new IdentityInputStream(inBuffer, in);
    }

    OutputStream raw() {
        return out;
    }

    /** An answer. The child can't take it for complete before {@link #finish}. */
    final class Reply extends OutputStream {
        private final Head request;
        private final BasicClassicHttpResponse response;
        private final ByteArrayOutputStream held = new ByteArrayOutputStream();
        private @Nullable OutputStream streamed;

        Reply(Head request, int status, List<Header> headers) {
            this.request = request;
            this.response =
                    new BasicClassicHttpResponse(status, EnglishReasonPhraseCatalog.INSTANCE.getReason(status, null));
            headers.forEach(response::addHeader);
            if (request.last()) {
                response.setHeader("connection", "close");
            }
        }

        boolean begun() {
            return streamed != null;
        }

        @Override
        public void write(int b) throws IOException {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            (held.size() + length > HELD_BYTES || begun() ? stream() : held).write(bytes, offset, length);
        }

        /** Sends what there is so far. */
        @Override
        public void flush() throws IOException {
            stream().flush();
        }

        void finish() throws IOException {
            if (streamed instanceof ChunkedOutputStream chunks) {
                chunks.finish();
            } else if (streamed == null) {
                boolean bodiless =
                        request.getMethod().equals("HEAD") || response.getCode() == 204 || response.getCode() == 304;
                if (!bodiless) {
                    response.setHeader("content-length", held.size());
                }
                writeHead();
                outBuffer.write(held.toByteArray(), 0, bodiless ? 0 : held.size(), out);
            }
            outBuffer.flush(out);
        }

        private OutputStream stream() throws IOException {
            if (streamed == null) {
                boolean chunks = HttpVersion.HTTP_1_1.equals(request.getVersion());
                if (chunks) {
                    response.setHeader("transfer-encoding", "chunked");
                }
                writeHead();
                streamed = chunks
                        ? new ChunkedOutputStream(outBuffer, out, BUFFER_BYTES)
                        : new IdentityOutputStream(outBuffer, out);
                held.writeTo(streamed);
            }
            return streamed;
        }

        private void writeHead() throws IOException {
            try {
                new DefaultHttpResponseWriter().write(response, outBuffer, out);
            } catch (HttpException e) {
                throw new IOException(e);
            }
        }
    }
}
