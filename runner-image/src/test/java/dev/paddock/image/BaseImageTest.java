package dev.paddock.image;

import static dev.paddock.image.Archives.file;
import static dev.paddock.image.Archives.link;
import static dev.paddock.image.Archives.tar;
import static dev.paddock.image.Archives.text;
import static dev.paddock.image.Platform.AMD64;
import static dev.paddock.image.Platform.ARM64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.core.Digest;
import dev.paddock.image.RunnerImage.From;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BaseImageTest {
    private static final String TOOL = "'executables': ['tool']";

    @AutoClose
    private FakeRegistry registry;

    private Workshop shop;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        registry = new FakeRegistry();
        shop = new Workshop(folder);
    }

    @ParameterizedTest
    @EnumSource
    void platformChoosesFromAnIndex(Platform platform) throws IOException {
        registry.index("base", registry.image("a", AMD64, debian(AMD64)), registry.image("b", ARM64, debian(ARM64)));

        var image = shop.unpack(build(TOOL, platform));

        assertThat(image.config().path("architecture").asText()).isEqualTo(platform.toString());
        assertThat(image.profile().at("/executables/tool/read/0").asText())
                .isEqualTo("/usr/lib/" + platform.processor() + "-linux-gnu/libm.so.6");
        assertThat(image.files().get("/runtime/sbom.cdx.json").json().findValuesAsText("purl"))
                .containsExactly("pkg:deb/debian/tool@1%3A2.0");
    }

    @Test
    void baseWithoutThePlatformIsRefused() throws IOException {
        registry.image("base", AMD64, debian(AMD64));

        assertThatThrownBy(() -> build(TOOL, ARM64)).hasMessageContaining("has no image for linux/arm64");
    }

    @Test
    void laterLayersReplaceAndHideFiles() throws IOException {
        byte[] newer = Elves.standalone(AMD64);
        registry.image("base", AMD64, debian(AMD64), tar(file("bin/tool", 0755, newer)));
        assertThat(shop.unpack(build(TOOL, AMD64))
                        .profile()
                        .at("/executables/tool/hash")
                        .asText())
                .isEqualTo(Digest.of(newer).toString());

        for (String whiteout : new String[] {"usr/bin/.wh.tool", "usr/bin/.wh..wh..opq"}) {
            registry.image("base", AMD64, debian(AMD64), tar(text(whiteout, "")));
            assertThatThrownBy(() -> build(TOOL, AMD64)).hasMessageContaining("there is no executable tool");
        }
    }

    @Test
    void secretInTheBaseIsRefusedEvenIfALaterLayerHidesIt() throws IOException {
        byte[] leak = tar(text("root/.npmrc", "token=npm_" + "b2".repeat(18)));
        registry.image("base", AMD64, debian(AMD64), leak, tar(text("root/.wh..npmrc", "")));

        assertThatThrownBy(() -> build(TOOL, AMD64)).hasMessageContaining("/root/.npmrc seems to hold an npm token");
    }

    @Test
    void programThatOnlyItsOwnerMayReadIsRefused() throws IOException {
        registry.image("base", AMD64, tar(file("usr/bin/tool", 0700, Elves.standalone(AMD64))));

        assertThatThrownBy(() -> build(TOOL, AMD64)).hasMessageContaining("only its owner may read /usr/bin/tool");
    }

    @Test
    void layerThatDiffersFromItsDigestIsRefused() throws IOException {
        registry.image("base", AMD64, debian(AMD64));
        registry.contents.values().stream().filter(blob -> blob[0] == 0x1f).forEach(gzip -> gzip[4]++);

        assertThatThrownBy(() -> build(TOOL, AMD64)).hasMessageContaining("digest");
    }

    @Test
    void pythonPackagesJoinTheInterpretersPathIfTheyAreBuiltForIt() throws IOException {
        String python = "'executables': [{'name': 'python', 'pythonPackages': 'site'}]";
        registry.image(
                "base",
                ARM64,
                tar(
                        file("usr/local/bin/python3.15", 0755, Elves.standalone(ARM64)),
                        link("usr/local/bin/python", "python3.15"),
                        text("usr/local/lib/python3.15/os.py", "")));
        shop.write("site/fast.cpython-315-aarch64-linux-gnu.so", Elves.standalone(ARM64));
        shop.write("site/bin/script", "#!/home/ada/python");

        assertThat(shop.unpack(build(python, ARM64)).files())
                .containsKeys(
                        "/runtime/python/python/fast.cpython-315-aarch64-linux-gnu.so",
                        "/usr/local/lib/python3.15/site-packages/paddock-python.pth")
                .doesNotContainKey("/runtime/python/python/bin");

        shop.write("site/old.cpython-311-aarch64-linux-gnu.so", Elves.standalone(ARM64));
        assertThatThrownBy(() -> build(python, ARM64))
                .hasMessageContaining(
                        "old.cpython-311-aarch64-linux-gnu.so is built for another version than python3.15");
    }

    private RunnerImage build(String fields, Platform platform) throws IOException {
        var registries = new Registries(shop.folder().resolve("config.json"), false);
        return shop.build(fields, new From.Base(registry.host() + "/base:base", registries), platform);
    }

    private static byte[] debian(Platform platform) throws IOException {
        return tar(
                link("bin", "usr/bin"),
                link("lib", "usr/lib"),
                file("usr/bin/tool", 0755, Elves.linked(platform, "/lib/ld.so", "", "libm.so.6")),
                file("usr/lib/ld.so", 0755, Elves.standalone(platform)),
                file("usr/lib/" + platform.processor() + "-linux-gnu/libm.so.6", 0644, Elves.standalone(platform)),
                text("var/lib/dpkg/status", "Package: tool\nStatus: install ok installed\nVersion: 1:2.0\n"));
    }
}
