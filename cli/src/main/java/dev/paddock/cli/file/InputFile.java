package dev.paddock.cli.file;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a text file that the user named. */
public final class InputFile {
    private static final int MAX_BYTES = 16 << 20;

    private InputFile() {}

    /** UTF-8, or what a byte order mark says, as for kubectl. */
    public static String text(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException(file + " is a folder; name a file");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IOException(file + " is larger than 16 MiB");
            }
            return new UnicodeReader(new ByteArrayInputStream(bytes)).readAllAsString();
        } catch (CharacterCodingException e) {
            throw new IOException(file + " is not UTF-8 text; save it as UTF-8", e);
        }
    }
}
