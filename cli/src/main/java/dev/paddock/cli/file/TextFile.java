package dev.paddock.cli.file;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A text file that the user named: UTF-8, or what its byte order mark says, as for kubectl. */
public record TextFile(Path path, String text, Charset charset, boolean byteOrderMark) {
    private static final int MAX_BYTES = 16 << 20;

    public static TextFile read(Path path) throws IOException {
        if (Files.isDirectory(path)) {
            throw new IOException(path + " is a folder; name a file");
        }
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IOException(path + " is larger than 16 MiB");
            }
            var reader = new UnicodeReader(new ByteArrayInputStream(bytes));
            String text = reader.readAllAsString();
            Charset charset = Charset.forName(reader.getEncoding());
            return new TextFile(path, text, charset, text.getBytes(charset).length < bytes.length);
        } catch (CharacterCodingException e) {
            throw new IOException(path + " is not UTF-8 text; save it as UTF-8", e);
        }
    }

    /** Gives the file new text in the encoding that it had, unless someone changed it after it was read. */
    public void replace(String newText) throws IOException {
        if (!read(path).equals(this)) {
            throw new IOException(path + " changed while this command ran, so it was left alone; try again");
        }
        write(path, ((byteOrderMark ? "\uFEFF" : "") + newText).getBytes(charset));
    }

    /** Writes all or nothing. A file that is there keeps its permissions, and a link stays a link. */
    public static void write(Path path, byte[] bytes) throws IOException {
        boolean exists = Files.exists(path);
        if (exists && !Files.isRegularFile(path)) {
            throw new IOException(path + " is not a regular file");
        }
        Path target = exists ? path.toRealPath() : path.toAbsolutePath();
        Path draft = target.resolveSibling(".paddock-" + Long.toHexString(System.nanoTime()) + ".tmp");
        try {
            if (exists) {
                Files.copy(target, draft, StandardCopyOption.COPY_ATTRIBUTES);
            } else {
                Files.createFile(draft);
            }
            Files.write(draft, bytes, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.SYNC);
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
