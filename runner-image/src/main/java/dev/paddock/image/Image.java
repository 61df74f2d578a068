package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Stream;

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
