package dev.paddock.operator.inspector;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Blob;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What can safely be shown of an artifact, going by its bytes and never by its name.
 *
 * @param imageType set only for formats that can hold no script
 * @param text its start, if it is text
 */
record Preview(File file, String imageType, String text, boolean cut) {
    static final long MAX_IMAGE_BYTES = 16 << 20;

    private static final int MAX_TEXT_BYTES = 128 << 10;
    private static final Map<String, Pattern> IMAGES = Map.of(
            "image/png", Pattern.compile("\\x89PNG\r\n\\x1a\n"),
            "image/jpeg", Pattern.compile("\\xff\\xd8\\xff"),
            "image/gif", Pattern.compile("GIF8[79]a"),
            "image/webp", Pattern.compile("(?s)RIFF....WEBP"));

    static Preview of(File file, Blob blob, ArtifactStore store) throws IOException {
        var start = new Start();
        try {
            store.copy(file.org(), blob, start);
        } catch (IOException e) {
            if (!start.isFull()) {
                throw e;
            }
        }
        return of(file, start.kept.toByteArray());
    }

    static Preview of(File file, byte[] start) {
        String latin = new String(start, ISO_8859_1);
        Optional<String> image = IMAGES.entrySet().stream()
                .filter(format -> file.size() <= MAX_IMAGE_BYTES
                        && format.getValue().matcher(latin).lookingAt())
                .map(Map.Entry::getKey)
                .findAny();
        boolean text = image.isEmpty() && latin.indexOf(0) < 0;
        return new Preview(file, image.orElse(""), text ? new String(start, UTF_8) : "", start.length < file.size());
    }

    /** Takes the start of a stream, and then breaks the copy off. */
    private static final class Start extends OutputStream {
        private final ByteArrayOutputStream kept = new ByteArrayOutputStream();

        boolean isFull() {
            return kept.size() == MAX_TEXT_BYTES;
        }

        @Override
        public void write(int b) throws IOException {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            kept.write(bytes, offset, Math.min(length, MAX_TEXT_BYTES - kept.size()));
            if (isFull()) {
                throw new IOException("the preview is full");
            }
        }
    }
}
