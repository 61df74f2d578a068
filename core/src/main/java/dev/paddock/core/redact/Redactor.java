package dev.paddock.core.redact;

import static dev.paddock.core.Reason.TOO_LARGE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Replaces credentials, matches of patterns and selected JSON values with {@value #MARK}. Other bytes stay exact. */
public final class Redactor {
    public static final String MARK = "[redacted]";

    /** Patterns and paths need the whole text at once, so it may be no longer than this. */
    public static final int MAX_WHOLE_BYTES = 8 << 20;

    public static final Redactor NONE = of(List.of(), List.of());

    static final byte[] MARK_BYTES = MARK.getBytes(UTF_8);

    private final CredentialSearch credentials;
    private final List<Pattern> patterns;
    private final FieldSearch fields;

    private Redactor(CredentialSearch credentials, List<Pattern> patterns, List<FieldPath> paths) {
        this.credentials = credentials;
        this.patterns = patterns;
        this.fields = new FieldSearch(paths);
    }

    public static Redactor of(Collection<String> credentials, List<Pattern> patterns) {
        return new Redactor(new CredentialSearch(credentials), patterns, List.of());
    }

    /** A redactor for a tool's answer. An answer that isn't JSON but names one of the fields is redacted whole. */
    public Redactor withPaths(List<FieldPath> paths) {
        return new Redactor(credentials, patterns, paths);
    }

    public boolean isEmpty() {
        return credentials.isEmpty() && streams();
    }

    public String redact(String text) {
        if (isEmpty()) {
            return text;
        }
        byte[] bytes = text.getBytes(UTF_8);
        return new String(redact(bytes), UTF_8);
    }

    /**
     * A stream that redacts into {@code out}. The last bytes are written on {@code close}, which also closes {@code out}.
     * Where patterns or paths apply, a write past {@link #MAX_WHOLE_BYTES} is refused as {@code too_large}, and nothing
     * reaches {@code out}.
     */
    public OutputStream redacting(OutputStream out) {
        if (isEmpty()) {
            return out;
        }
        return streams() ? new CredentialFilter(credentials, out) : new Whole(out);
    }

    /** Whether it needs no more of a text in memory than one match can span. */
    public boolean streams() {
        return patterns.isEmpty() && fields.paths().isEmpty();
    }

    /** Everything is sought in the original, since one replacement could hide part of another match. */
    private byte[] redact(byte[] text) {
        Optional<BitSet> found = fields.paths().isEmpty() ? Optional.of(new BitSet()) : fields.find(text);
        if (found.isEmpty() && fields.mentionedIn(text)) {
            return MARK_BYTES;
        }
        BitSet values = found.orElseGet(BitSet::new);
        BitSet hidden = (BitSet) values.clone();
        if (!credentials.isEmpty()) {
            for (int at = 0; at < text.length; at++) {
                int end = credentials.end(text, at, text.length);
                if (end > at) {
                    hidden.set(at, end);
                }
            }
        }
        byte[] searchable = patterns.isEmpty() ? text : wellFormed(text);
        for (Pattern pattern : patterns) {
            for (Matcher match = pattern.matcher(searchable); match.find(); ) {
                hidden.set(match.start(), match.end());
            }
        }
        var out = new ByteArrayOutputStream(text.length);
        int done = 0;
        for (int from = hidden.nextSetBit(0); from >= 0; from = hidden.nextSetBit(done)) {
            out.write(text, done, from - done);
            out.writeBytes(values.get(from) ? ('"' + MARK + '"').getBytes(UTF_8) : MARK_BYTES);
            done = hidden.nextClearBit(from);
        }
        out.write(text, done, text.length - done);
        return out.toByteArray();
    }

    /** A copy of equal length with a substitute for each byte that isn't UTF-8, which RE2J would join to the next. */
    private static byte[] wellFormed(byte[] text) {
        byte[] copy = text.clone();
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(copy);
        CharBuffer ignored = CharBuffer.allocate(1024);
        while (in.hasRemaining()) {
            CoderResult result = decoder.decode(in, ignored.clear(), true);
            if (result.isError()) {
                in.put((byte) 0x1A);
            }
        }
        return copy;
    }

    private final class Whole extends OutputStream {
        private final OutputStream out;
        private final ByteArrayOutputStream held = new ByteArrayOutputStream();
        private boolean ended;

        Whole(OutputStream out) {
            this.out = out;
        }

        @Override
        public void write(int b) {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            ended |= length > MAX_WHOLE_BYTES - held.size();
            if (ended) {
                throw TOO_LARGE
                        .because("more than 8 MiB can't be searched for the Org's redactPatterns or a tool's redact"
                                + " paths; ask for less at a time")
                        .exception();
            }
            held.write(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
            try (out) {
                if (!ended) {
                    ended = true;
                    out.write(redact(held.toByteArray()));
                }
            }
        }
    }
}
