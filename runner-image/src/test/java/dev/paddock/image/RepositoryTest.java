package dev.paddock.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RepositoryTest {
    @AutoClose
    private FakeRegistry registry;

    @AutoClose
    private RunnerImage image;

    private Workshop shop;
    private Registries registries;
    private String repository;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        registry = new FakeRegistry();
        shop = new Workshop(folder);
        image = shop.build("'executables': []");
        registries = Registries.of(Map.of("DOCKER_CONFIG", folder.toString()), false);
        repository = registry.host() + "/team/runner";
    }

    @Test
    void pushStoresTheBytesThatWereHashedAndSendsNoBlobTwice() throws IOException {
        String pushed = image.push(repository + ":1", registries);
        int uploads = registry.uploads.get();

        assertThat(pushed).isEqualTo(repository + "@" + image.digest());
        assertThat(Digest.of(registry.contents.get("1"))).isEqualTo(image.digest());
        assertThat(registries.resolve(repository + ":1")).isEqualTo(pushed);
        assertThat(image.push(repository + ":2", registries)).isEqualTo(pushed);
        assertThat(registry.uploads).hasValue(uploads).hasValue(3);
    }

    @Test
    void archiveIsPushedUnderTheSameDigestUnlessItIsDamaged(@TempDir Path folder) throws IOException {
        Path archive = folder.resolve("image.tar");
        var cache = new Cache(folder.resolve("cache"));
        image.writeArchive(archive);

        assertThat(registries.push(archive, repository + ":1", cache)).isEqualTo(repository + "@" + image.digest());
        assertThat(registry.uploads).hasValue(3);

        Files.writeString(archive, Files.readString(archive, ISO_8859_1).replace("65532:", "00000:"), ISO_8859_1);
        assertThatThrownBy(() -> registries.push(archive, repository + ":2", cache))
                .hasMessageContaining("is not a whole OCI archive");
    }

    @Test
    void credentialsOfDockersConfigurationEarnAToken() throws IOException {
        registry.demandsLogin = true;
        assertThatThrownBy(() -> image.push(repository, registries))
                .hasMessageContainingAll("refused access to team/runner", "config.json");

        shop.write(
                "config.json",
                "{\"auths\": {\"%s\": {\"auth\": \"%s\"}}}".formatted(registry.host(), FakeRegistry.LOGIN));

        assertThat(image.push(repository, registries)).endsWith(image.digest().toString());
    }

    @Test
    void damagedConfigurationIsNamedButNotQuoted() throws IOException {
        shop.write("config.json", "{\"auths\": opensesame");

        assertThatThrownBy(() -> image.push(repository, registries))
                .hasMessageContaining("config.json can't be read")
                .hasMessageNotContaining("opensesame");
    }

    @Test
    void badReferenceOrAbsentRegistryFailsAtOnce() {
        assertThatThrownBy(() -> image.push("Not A Reference", registries))
                .hasMessageContaining("is not an image reference");
        assertThatThrownBy(() -> image.push(repository + "@" + image.digest(), registries))
                .hasMessageContaining("has a digest");
        assertThatThrownBy(() -> registries.resolve(repository + ":absent")).hasMessageContaining("manifest unknown");

        registry.close();

        assertThatThrownBy(() -> image.push(repository, registries)).hasMessageContaining("Connection refused");
    }

    @Test
    void onlyThisMachinesOwnNamesMaySpeakPlainHttp() {
        assertThat(new String[] {"localhost", "127.0.0.1", "127.8.0.1", "[::1]"})
                .allMatch(RegistryTransport::isLoopback);
        assertThat(new String[] {"localhost.example.com", "127.0.0.1.example.com", "192.0.2.1", ""})
                .noneMatch(RegistryTransport::isLoopback);
    }
}
