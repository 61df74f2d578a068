package dev.paddock.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.Text;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a child's output goes: byte for byte into a pipe or a file, and made harmless for a terminal. */
record ChildStream(OutputStream out, boolean terminal) {
    private static final Pattern BETWEEN_BREAKS = Pattern.compile("[^\\n\\t]+");
    private static final int FILE_TYPE = 0xF000;
    private static final int CHARACTER_DEVICE = 0x2000;

    static ChildStream stdout() {
        return new ChildStream(new FileOutputStream(FileDescriptor.out), isTerminal(1));
    }

    static ChildStream stderr() {
        return new ChildStream(new FileOutputStream(FileDescriptor.err), isTerminal(2));
    }

    void copy(InputStream in) throws IOException {
        if (!terminal) {
            in.transferTo(out);
            return;
        }
        var reader = new InputStreamReader(in, UTF_8);
        char[] block = new char[8192];
        String held = "";
        for (int read = reader.read(block); read > 0; read = reader.read(block)) {
            String text = held + new String(block, 0, read);
            // Its line feed may be in the next block.
            held = text.endsWith("\r") ? "\r" : "";
            show(text.substring(0, text.length() - held.length()).replace("\r\n", "\n"));
        }
        show(held);
    }

    private void show(String text) throws IOException {
        out.write(BETWEEN_BREAKS
                .matcher(text)
                .replaceAll(part -> Matcher.quoteReplacement(Text.printable(part.group())))
                .getBytes(UTF_8));
    }

    /** Java's own test looks at standard input and output together. What can't be told is taken for a terminal. */
    private static boolean isTerminal(int descriptor) {
        try {
            return ((int) Files.getAttribute(Path.of("/dev/fd/" + descriptor), "unix:mode") & FILE_TYPE)
                    == CHARACTER_DEVICE;
        } catch (IOException | UnsupportedOperationException _) {
            return true;
        }
    }
}
