package dev.paddock.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Names;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides which manifests {@code --image} is for. Where they name several repositories it is for those of its own, so
 * that signing a folder for a new toolbox doesn't put the browser's manifest on that image too.
 */
final class Images {
    private final Optional<String> pinned;
    private final List<String> repositories;

    Images(@Nullable String reference, List<ManifestFile> files) {
        repositories = files.stream()
                .flatMap(file -> file.manifests().stream())
                .map(resource -> repository(resource.tree().at(ManifestFile.MANIFEST)))
                .filter(repository -> !repository.isEmpty())
                .distinct()
                .toList();
        if (reference != null && repositories.size() > 1 && !repositories.contains(repository(reference))) {
            throw ManifestFile.invalid("the manifests name the images %s, and --image is none of them; sign one by one"
                    .formatted(Names.listed(repositories)));
        }
        pinned = Optional.ofNullable(reference);
    }

    /** The image, by its digest, that this manifest is to have in place of its own. */
    Optional<String> replacing(JsonNode manifest) {
        String own = repository(manifest);
        return pinned.filter(image -> repositories.size() <= 1 || own.isEmpty() || own.equals(repository(image)));
    }

    private static String repository(JsonNode manifest) {
        return repository(manifest.path("image").asText());
    }

    private static String repository(String image) {
        return image.replaceFirst("@.*", "").replaceFirst(":[^:/]*$", "");
    }
}
