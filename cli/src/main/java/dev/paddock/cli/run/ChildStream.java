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

/** Where a child's output goes: byte for byte into a pipe or a file, and made harmless for a terminal. */
record ChildStream(OutputStream out, boolean terminal) {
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
        for (int read = reader.read(block); read > 0; read = reader.read(block)) {
            var shown = new StringBuilder();
            new String(block, 0, read)
                    .replace("\r\n", "\n")
                    .codePoints()
                    .mapToObj(Character::toString)
                    .forEach(c -> shown.append(c.equals("\n") || c.equals("\t") ? c : Text.printable(c)));
            out.write(shown.toString().getBytes(UTF_8));
        }
    }

    /** Java's own test looks at standard input and output together. What can't be told is taken for a terminal. */
    private static boolean isTerminal(int descriptor) {
        try {
            return ((int) Files.getAttribute(Path.of("/dev/fd/" + descriptor), "unix:mode") & FILE_TYPE) == CHARACTER_DEVICE;
        } catch (IOException | UnsupportedOperationException _) {
            return true;
        }
    }
}
