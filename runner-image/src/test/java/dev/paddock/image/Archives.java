package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** Makes and reads tar archives without the code under test. */
final class Archives {
    private Archives() {}

    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Entry(TarArchiveEntry header, byte[] content) {
        JsonNode json() {
            return Json.read(new String(content, UTF_8));
        }
    }

    /** An OCI archive's configuration, and the entries of all its layers by absolute path. */
    record Unpacked(JsonNode config, Map<String, Entry> files) {
        JsonNode profile() {
            return files.get("/runtime/profile.json").json();
        }
    }

    static Entry file(String name, int mode, byte[] content) {
        var header = new TarArchiveEntry(name);
        header.setMode(mode);
        header.setSize(content.length);
        return new Entry(header, content);
    }

    static Entry text(String name, String content) {
        return file(name, 0644, content.getBytes(UTF_8));
    }

    static Entry link(String name, String target) {
        var header = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
        header.setLinkName(target);
        return new Entry(header, new byte[0]);
    }

    static byte[] tar(Entry... entries) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var tar = new TarArchiveOutputStream(bytes)) {
            for (Entry entry : entries) {
                tar.putArchiveEntry(entry.header());
                tar.write(entry.content());
                tar.closeArchiveEntry();
            }
        }
        return bytes.toByteArray();
    }

    /** Fails if a blob or a layer has another hash than the image states. */
    static Unpacked unpack(Path archive) throws IOException {
        Map<String, Entry> layout = read(Files.newInputStream(archive));
        JsonNode manifest = blob(layout, layout.get("/index.json").json().at("/manifests/0"))
                .json();
        JsonNode config = blob(layout, manifest.path("config")).json();
        var files = new LinkedHashMap<String, Entry>();
        for (int i = 0; i < manifest.path("layers").size(); i++) {
            byte[] gzipped = blob(layout, manifest.path("layers").get(i)).content();
            byte[] tar = new GZIPInputStream(new ByteArrayInputStream(gzipped)).readAllBytes();
            require(tar, config.at("/rootfs/diff_ids").get(i));
            files.putAll(read(new ByteArrayInputStream(tar)));
        }
        return new Unpacked(config, files);
    }

    private static Entry blob(Map<String, Entry> layout, JsonNode descriptor) {
        Entry blob = layout.get("/blobs/" + descriptor.path("digest").asText().replace(':', '/'));
        require(blob.content(), descriptor.path("digest"));
        return blob;
    }

    private static void require(byte[] content, JsonNode digest) {
        if (!Digest.of(content).toString().equals(digest.asText())) {
            throw new AssertionError("the content of " + digest + " has another hash");
        }
    }

    private static Map<String, Entry> read(InputStream in) throws IOException {
        var entries = new LinkedHashMap<String, Entry>();
        try (var tar = new TarArchiveInputStream(in, UTF_8.name())) {
            for (var header = tar.getNextEntry(); header != null; header = tar.getNextEntry()) {
                entries.put("/" + header.getName().replaceFirst("/$", ""), new Entry(header, tar.readAllBytes()));
            }
        }
        return entries;
    }
}
