package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.Deflater;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;

/**
 * A gzipped tar archive, and the hash of the tar inside. Its bytes depend on names and contents alone: entries are
 * sorted, root owns them, anyone may read them, and all have one time.
 */
record Layer(Blob blob, Digest diffId) {
    static final String MEDIA_TYPE = "application/vnd.oci.image.layer.v1.tar";

    /** Some tools take a time of 0 for no time at all. */
    private static final long TIME_MS = 1000;

    private static final String ARCHIVE = "layer.tar.gz";
    private static final String HASHES = "hashes";

    /** A base image's layer may be a plain tar archive. */
    boolean isGzipped() {
        return !blob.digest().equals(diffId);
    }

    ObjectNode descriptor() {
        return blob.descriptor(isGzipped() ? MEDIA_TYPE + "+gzip" : MEDIA_TYPE);
    }

    static Layer compressed(Map<Path, Node> nodes, Cache cache) throws IOException {
        return cached(nodes, cache, Deflater.BEST_SPEED);
    }

    /** For jars, which are compressed already. */
    static Layer stored(Map<Path, Node> nodes, Cache cache) throws IOException {
        return cached(nodes, cache, Deflater.NO_COMPRESSION);
    }

    private static Layer cached(Map<Path, Node> nodes, Cache cache, int level) throws IOException {
        Path folder = cache.result(List.of("layer", level, Node.fingerprint(nodes)), into -> write(nodes, into, level));
        List<String> hashes = Files.readAllLines(folder.resolve(HASHES));
        Path file = folder.resolve(ARCHIVE);
        return new Layer(new Blob(file, Digest.parse(hashes.get(0)), Files.size(file)), Digest.parse(hashes.get(1)));
    }

    private static void write(Map<Path, Node> nodes, Path folder, int level) throws IOException {
        var gzip = new GzipParameters();
        gzip.setCompressionLevel(level);
        gzip.setBufferSize(1 << 16);
        var ofBlob = Digest.hasher();
        var ofTar = Digest.hasher();
        var file = new DigestOutputStream(Files.newOutputStream(folder.resolve(ARCHIVE)), ofBlob);
        tar(nodes, new DigestOutputStream(new GzipCompressorOutputStream(file, gzip), ofTar));
        Files.writeString(folder.resolve(HASHES), Digest.of(ofBlob) + "\n" + Digest.of(ofTar));
    }

    /** Writes the nodes, and the folders above them, and closes {@code out}. */
    static void tar(Map<Path, Node> nodes, OutputStream out) throws IOException {
        var sorted = new TreeMap<>(nodes);
        for (Path path : nodes.keySet()) {
            for (Path folder = path.getParent(); folder != null; folder = folder.getParent()) {
                sorted.putIfAbsent(folder, Node.FOLDER);
            }
        }
        sorted.remove(Tree.ROOT);
        try (var tar = new TarArchiveOutputStream(new BufferedOutputStream(out, 1 << 16), UTF_8.name())) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
            for (var node : sorted.entrySet()) {
                tar.putArchiveEntry(entry(Tree.ROOT.relativize(node.getKey()).toString(), node.getValue()));
                if (node.getValue() instanceof Node.File file) {
                    file.writeTo(tar);
                }
                tar.closeArchiveEntry();
            }
        }
    }

    private static TarArchiveEntry entry(String name, Node node) throws IOException {
        if (("/" + name).contains("/" + BaseFiles.WHITEOUT)) {
            throw Problem.of("/%s has a name that marks a deleted file in an image; rename it", name);
        }
        TarArchiveEntry entry;
        switch (node) {
            case Node.File file -> {
                entry = new TarArchiveEntry(name, TarConstants.LF_NORMAL);
                entry.setSize(Files.size(file.content()));
                entry.setMode(file.executable() ? 0755 : 0644);
            }
            case Node.Link(Path target) -> {
                entry = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
                entry.setLinkName(target.toString());
                entry.setMode(0777);
            }
            case Node.Folder _ -> {
                entry = new TarArchiveEntry(name + "/", TarConstants.LF_DIR);
                entry.setMode(0755);
            }
        }
        entry.setModTime(TIME_MS);
        return entry;
    }
}
