package dev.paddock.image;

import static dev.paddock.image.Workshop.HERE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.RefusedException;
import dev.paddock.image.RunnerImage.From;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunnerImageTest {
    private static final String TOOL = "'executables': ['tool']";
    private static final String WITH_FILES =
            "'executables': [{'name': 'tool', 'files': [{'from': 'data', 'to': '/opt/data'}]}]";
    private static final byte[] PROGRAM = Elves.linked(HERE, "/pkg/lib/ld.so", "$ORIGIN/../lib", "libone.so.1");

    private Workshop shop;

    @BeforeEach
    void installAProgram(@TempDir Path folder) throws IOException {
        shop = install(folder);
    }

    private static Workshop install(Path folder) throws IOException {
        var shop = new Workshop(folder);
        shop.write("env/bin/tool", PROGRAM);
        shop.write("env/bin/other", Elves.standalone(HERE));
        shop.write("env/lib/ld.so", Elves.standalone(HERE));
        shop.write("env/lib/libone.so.1.2", Elves.linked(HERE, "", "$ORIGIN", "libtwo.so"));
        Files.createSymbolicLink(folder.resolve("env/lib/libone.so.1"), folder.resolve("env/lib/libone.so.1.2"));
        shop.write("env/lib/libtwo.so", Elves.standalone(HERE));
        shop.write("env/lib/libunused.so", Elves.standalone(HERE));
        // Conda writes the environment's own path into some files.
        shop.write("env/share/tool.conf", "home=" + folder.resolve("env") + "/share");
        shop.write("env/conda-meta/tool.json", """
                {"name": "tool", "version": "1.2", "files": ["bin/tool"],
                 "paths_data": {"paths": [{"_path": "share/tool.conf", "sha256": "a", "sha256_in_prefix": "b"}]}}""");
        shop.write("data/café.csv", "a,b");
        return shop;
    }

    @Test
    void imageHoldsAProgramWithItsLibrariesAndNothingElse() throws IOException {
        var image = shop.unpack(shop.build(TOOL));

        assertThat(image.files().values().stream().map(Archives.Entry::header).filter(header -> !header.isDirectory()))
                .extracting(header -> header.getName() + (header.isSymbolicLink() ? " -> " + header.getLinkName() : ""))
                .containsExactly(
                        "pkg/bin/tool",
                        "pkg/lib/ld.so",
                        "pkg/lib/libone.so.1 -> /pkg/lib/libone.so.1.2",
                        "pkg/lib/libone.so.1.2",
                        "pkg/lib/libtwo.so",
                        "runtime/bin/tool -> /pkg/bin/tool",
                        "runtime/paddock-shell",
                        "runtime/profile.json",
                        "runtime/sbom.cdx.json");
        assertThat(image.config().at("/config/User").asText()).isEqualTo("65532:65532");
    }

    @Test
    void bakedProfileStatesEachProgramsHashAndRights() throws IOException {
        JsonNode profile = shop.unpack(shop.build(TOOL)).profile();

        assertThat(profile.path("operations").toString()).isEqualTo("[\"exec_argv\"]");
        assertThat(profile.path("buildId").asText()).matches("[0-9a-f]{12}");
        assertThat(profile.path("executables").toString().replace('"', '\''))
                .isEqualTo("{'tool':{'path':'/pkg/bin/tool','hash':'%s','execute':['/pkg/lib/ld.so'],"
                                .formatted(Digest.of(PROGRAM))
                        + "'read':['/pkg/lib/libone.so.1.2','/pkg/lib/libtwo.so']}}");
    }

    @Test
    void sameInputsGiveTheSameDigestWhereverAndWheneverTheyLie(@TempDir Path elsewhere) throws IOException {
        String tool = "{'name': 'tool', 'read': ['share'], 'files': [{'from': 'data', 'to': '/opt/data'}]}";
        Workshop second = install(elsewhere.resolve("a longer path"));
        Path data = second.folder().resolve("data/café.csv");
        Files.setLastModifiedTime(data, FileTime.fromMillis(5000));
        Files.setPosixFilePermissions(data, PosixFilePermissions.fromString("rwxrwxr-x"));

        Digest first = digest(shop, "'executables': [" + tool + ", 'other']");

        assertThat(digest(second, "'executables': ['other', " + tool + "]")).isEqualTo(first);
        assertThat(digest(shop, "'executables': [" + tool + ", 'other']"))
                .as("from the cache")
                .isEqualTo(first);
    }

    @Test
    void changedFileIsNeverServedFromTheCache() throws IOException {
        Path data = shop.folder().resolve("data/café.csv");
        FileTime time = Files.getLastModifiedTime(data);
        shop.build(WITH_FILES).close();

        Files.setLastModifiedTime(shop.write("data/café.csv", "x,y"), time);

        assertThat(shop.unpack(shop.build(WITH_FILES))
                        .files()
                        .get("/opt/data/café.csv")
                        .content())
                .asString(UTF_8)
                .isEqualTo("x,y");
    }

    @Test
    void sbomListsPackagesAndTheFilesOfNone() throws IOException {
        shop.write("data/My_Lib-2.0.dist-info/METADATA", "Name: My_Lib\nVersion: 2.0\n\nName: prose");

        JsonNode sbom = shop.unpack(shop.build(WITH_FILES))
                .files()
                .get("/runtime/sbom.cdx.json")
                .json();

        assertThat(sbom.findValuesAsText("purl")).containsExactly("pkg:conda/tool@1.2", "pkg:pypi/my-lib@2.0");
        assertThat(sbom.findValuesAsText("name")).contains("/opt/data/café.csv", "/runtime/paddock-shell");
        assertThat(sbom.findValuesAsText("content")).contains(Digest.of(PROGRAM).hex());
    }

    @Test
    void secretIsRefusedUnquotedUntilItIsExcludedOrDeclaredHarmless() throws IOException {
        String token = "ghp_" + "a1".repeat(18);
        shop.write("data/settings.ini", token);

        assertThatThrownBy(() -> shop.build(WITH_FILES))
                .hasMessageContaining("/opt/data/settings.ini seems to hold a GitHub token")
                .hasMessageNotContaining(token);
        assertThat(shop.unpack(shop.build(WITH_FILES.replace("'files'", "'exclude': ['*.ini'], 'files'")))
                        .files())
                .doesNotContainKey("/opt/data/settings.ini");
        assertThat(shop.unpack(shop.build(WITH_FILES + ", 'notSecret': ['" + Digest.of(token.getBytes(UTF_8)) + "']"))
                        .files())
                .containsKey("/opt/data/settings.ini");
    }

    @Test
    void secretIsFoundInWhatOnlyLooksLikeCompiledPython() throws IOException {
        shop.write("data/a.py", "pass");
        shop.write("data/__pycache__/a.cpython-315.pyc", "ghp_" + "a1".repeat(18));

        assertRefused(WITH_FILES, "a.cpython-315.pyc seems to hold");
    }

    @Test
    void linkCannotDrawInAFileFromOutsideItsFolder() throws IOException {
        Files.createSymbolicLink(shop.folder().resolve("data/inside"), Path.of("café.csv"));
        assertThat(shop.unpack(shop.build(WITH_FILES)).files()).containsKey("/opt/data/inside");

        Files.createSymbolicLink(shop.folder().resolve("data/outside"), shop.write("private", "x"));

        assertRefused(WITH_FILES, "outside links to something outside");
    }

    @Test
    void oneProgramsRightsMayNotReachAnother() {
        assertRefused(
                "'executables': [{'name': 'tool', 'read': ['bin']}, 'other']", "tool reaches other through /pkg/bin");
        assertRefused("'executables': [{'name': 'tool', 'read': ['/run']}]", "where the pod mounts files of its own");
    }

    @Test
    void whatCouldNotRunIsRefusedWithItsCause() throws IOException {
        shop.write("env/bin/script", "#!/bin/sh\n");
        shop.write("env/bin/foreign", Elves.standalone(HERE == Platform.AMD64 ? Platform.ARM64 : Platform.AMD64));
        shop.write("env/bin/cut", Arrays.copyOf(PROGRAM, 300));
        Files.delete(shop.folder().resolve("env/lib/libtwo.so"));

        assertRefused("'executables': ['absent']", "there is no executable absent");
        assertRefused("'executables': ['script']", "script is a script");
        assertRefused("'executables': ['foreign']", "/pkg/bin/foreign is not built for linux/" + HERE);
        assertRefused("'executables': ['cut']", "/pkg/bin/cut is a damaged ELF file");
        assertRefused(TOOL, "needs the library libtwo.so");
        assertRefused("'executables': [{'name': 'other', 'read': ['nowhere']}]", "there is nothing at /pkg/nowhere");
        assertRefused("'executables': [{'name': 'other', 'pythonPackages': 'data'}]", "is not Python 3");
    }

    @Test
    void virtualEnvironmentIsRefusedRatherThanLeftOut() throws IOException {
        shop.write("venv/bin/tool", Elves.standalone(HERE));
        shop.write("venv/pyvenv.cfg", "");
        var venv = new From.ThisMachine(Optional.of(shop.folder().resolve("venv")), "");

        assertThatThrownBy(() -> shop.build(TOOL, venv, HERE)).hasMessageContaining("pythonPackages");
    }

    private void assertRefused(String fields, String cause) {
        assertThatThrownBy(() -> shop.build(fields))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(cause);
    }

    private static Digest digest(Workshop shop, String fields) throws IOException {
        try (var image = shop.build(fields)) {
            return image.digest();
        }
    }
}
