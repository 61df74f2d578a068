package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** An OCI image on the builder's disk. */
record Image(Blob manifest, Blob config, List<Layer> layers) {
    static final String MEDIA_TYPE = "application/vnd.oci.image.manifest.v1+json";

    /** The usual UID of an image without users, which satisfies {@code runAsNonRoot}. */
    static final int USER = 65532;

    /** {@code settings} is what the OCI configuration calls {@code config}. */
    static Image of(Platform platform, List<Layer> layers, ObjectNode settings, Scratch scratch) throws IOException {
        ObjectNode config =
                Json.object().put("architecture", platform.toString()).put("os", "linux");
        config.set("config", settings.put("User", USER + ":" + USER));
        var diffIds = config.putObject("rootfs").put("type", "layers").putArray("diff_ids");
        layers.forEach(layer -> diffIds.add(layer.diffId().toString()));
        Blob configBlob = Blob.of(scratch.file(Json.bytes(config)).content());

        ObjectNode manifest = Json.object().put("schemaVersion", 2).put("mediaType", MEDIA_TYPE);
        manifest.set("config", configBlob.descriptor("application/vnd.oci.image.config.v1+json"));
        var descriptors = manifest.putArray("layers");
        layers.forEach(layer -> descriptors.add(layer.descriptor()));
        return new Image(Blob.of(scratch.file(Json.bytes(manifest)).content()), configBlob, layers);
    }

    /** Reads what {@link #archive} wrote. A blob is found by the hash of its bytes, so a damaged one is missing. */
    static Image unarchive(Path file, Scratch scratch) throws IOException {
        JsonNode index = MissingNode.getInstance();
        var blobs = new HashMap<String, Blob>();
        try (var tar = new TarArchiveInputStream(new BufferedInputStream(Files.newInputStream(file), 1 << 16))) {
            for (var entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                Path content = scratch.newPath();
                Files.copy(tar, content);
                if (entry.getName().equals("index.json")) {
                    index = Json.MAPPER.readTree(content.toFile());
                }
                Blob blob = Blob.of(content);
                blobs.put(blob.digest().toString(), blob);
            }
        }
        Function<JsonNode, Blob> described = descriptor -> Optional.ofNullable(
                        blobs.get(descriptor.path("digest").asText()))
                .orElseThrow(() -> Problem.of("%s is not a whole OCI archive", file));
        Blob manifest = described.apply(index.at("/manifests/0"));
        JsonNode parts = Json.MAPPER.readTree(manifest.file().toFile());
        Blob config = described.apply(parts.path("config"));
        JsonNode diffIds = Json.MAPPER.readTree(config.file().toFile()).at("/rootfs/diff_ids");
        var layers = new ArrayList<Layer>();
        for (JsonNode layer : parts.path("layers")) {
            layers.add(new Layer(
                    described.apply(layer),
                    Digest.parse(diffIds.path(layers.size()).asText())));
        }
        return new Image(manifest, config, layers);
    }

    Digest digest() {
        return manifest.digest();
    }

    /** What the manifest refers to. */
    List<Blob> blobs() {
        return Stream.concat(layers.stream().map(Layer::blob), Stream.of(config))
                .toList();
    }

    /** Writes the OCI image layout as a tar archive. */
    void archive(Path file, Scratch scratch) throws IOException {
        ObjectNode index = Json.object().put("schemaVersion", 2);
        index.putArray("manifests").add(manifest.descriptor(MEDIA_TYPE));
        var nodes = new HashMap<Path, Node>();
        nodes.put(Path.of("/oci-layout"), scratch.file("{\"imageLayoutVersion\":\"1.0.0\"}".getBytes(UTF_8)));
        nodes.put(Path.of("/index.json"), scratch.file(Json.bytes(index)));
        Stream.concat(blobs().stream(), Stream.of(manifest))
                .forEach(blob ->
                        nodes.put(Path.of("/blobs/sha256", blob.digest().hex()), new Node.File(blob.file(), false)));
        Layer.tar(nodes, Files.newOutputStream(file));
    }
}
