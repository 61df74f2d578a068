package dev.paddock.image;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** An image to build on. Only its files carry over: not its variables, user or entry point. */
record BaseImage(Digest digest, List<Layer> layers, BaseFiles files, String pathVariable) {
    private static final String USUAL_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

    static BaseImage pull(Repository repository, Platform platform, Scratch scratch) throws IOException {
        Repository.Manifest manifest = repository.manifest(repository.qualifier());
        if (manifest.tree().has("manifests")) {
            manifest = repository.manifest(manifest.tree()
                    .path("manifests")
                    .valueStream()
                    .filter(entry -> isFor(platform, entry.path("platform")))
                    .findFirst()
                    .orElseThrow(() -> lacks(repository, platform))
                    .path("digest")
                    .asText());
        }
        JsonNode config = Json.MAPPER.readTree(
                repository.pull(manifest.tree().path("config"), scratch).file().toFile());
        if (!isFor(platform, config)) {
            throw lacks(repository, platform);
        }
        var layers = new ArrayList<Layer>();
        var files = new BaseFiles();
        for (JsonNode descriptor : manifest.tree().path("layers")) {
            if (!descriptor.path("mediaType").asText().matches(".*(tar|gzip)")) {
                throw Problem.of(
                        "%s has a layer of type %s; push it with gzip layers",
                        repository, descriptor.path("mediaType"));
            }
            String diffId = config.at("/rootfs/diff_ids").path(layers.size()).asText();
            layers.add(new Layer(repository.pull(descriptor, scratch), repository.digest(diffId)));
            files.apply(layers.getLast(), scratch);
        }
        String path = config.at("/config/Env")
                .valueStream()
                .map(JsonNode::asText)
                .filter(variable -> variable.startsWith("PATH="))
                .map(variable -> variable.substring("PATH=".length()))
                .findFirst()
                .orElse(USUAL_PATH);
        return new BaseImage(manifest.digest(), List.copyOf(layers), files, path);
    }

    private static boolean isFor(Platform platform, JsonNode stated) {
        return stated.path("os").asText().equals("linux")
                && stated.path("architecture").asText().equals(platform.toString());
    }

    private static RuntimeException lacks(Repository repository, Platform platform) {
        return Problem.of("%s has no image for linux/%s; choose another base or --platform", repository, platform);
    }
}
