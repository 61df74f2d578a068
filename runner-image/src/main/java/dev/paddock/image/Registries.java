package dev.paddock.image;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * How to reach registries. Credentials are those of Docker's {@code config.json}: its {@code auths} and its credential
 * helpers. A registry on this machine may speak plain HTTP; any other only with {@code allowInsecure}.
 */
public record Registries(Path dockerConfig, boolean allowInsecure) {
    /** Honours {@code DOCKER_CONFIG}. */
    public static Registries of(Map<String, String> environment, boolean allowInsecure) {
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        String folder = environment.getOrDefault("DOCKER_CONFIG", "");
        return new Registries(Path.of(folder.isEmpty() ? home + "/.docker" : folder, "config.json"), allowInsecure);
    }

    /** Pushes the image in an OCI archive, and answers with {@code REPOSITORY@sha256:…}. */
    public String push(Path archive, String reference, Cache cache) throws IOException {
        try (var repository = Repository.target(reference, this);
                var scratch = new Scratch(cache)) {
            return repository.push(Image.unarchive(archive, scratch));
        }
    }

    /** Turns {@code REPOSITORY:TAG} into {@code REPOSITORY@sha256:…}. One with a digest needs no registry. */
    public String resolve(String reference) throws IOException {
        try (var repository = new Repository(reference, this)) {
            return repository.at(
                    repository.isPinned()
                            ? repository.digest(repository.qualifier())
                            : repository.manifest(repository.qualifier()).digest());
        }
    }
}
