package dev.paddock.cli.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.cli.Cli;
import dev.paddock.core.Digest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReleaseFilesTest {
    private static final String TOOLBOX = "paddock-toolbox-1.2.3.oci.tar";

    @TempDir
    Path folder;

    private String checksums = "";

    @BeforeEach
    void writeRelease() throws IOException {
        for (String name :
                List.of("paddock-1.2.3.tgz", "paddock-operator-1.2.3.oci.tar", "paddock-cli-1.2.3.oci.tar", TOOLBOX)) {
            Files.writeString(folder.resolve(name), name);
            checksums += Digest.of(name.getBytes(UTF_8)).hex() + "  " + name + "\n";
        }
        Files.writeString(folder.resolve("SHA256SUMS"), checksums);
    }

    @Test
    void checksumsMayComeFromWindows() throws IOException {
        Files.writeString(
                folder.resolve("SHA256SUMS"),
                "\uFEFF" + checksums.replace("  ", " *").replace("\n", "\r\n\r\n"));

        var release = new ReleaseFiles(folder);

        assertThat(release.version()).isEqualTo("1.2.3");
        assertThat(release.image("toolbox")).isEqualTo(folder.resolve(TOOLBOX));
    }

    @Test
    void lastFileIsCheckedBeforeTheFirstIsOpened() throws IOException {
        assertThat(refusal()).contains("paddock-operator-1.2.3.oci.tar is not a whole OCI archive");

        Files.writeString(folder.resolve(TOOLBOX), "cut short");
        assertThat(refusal()).contains(TOOLBOX + " doesn't match SHA256SUMS");

        Files.delete(folder.resolve(TOOLBOX));
        assertThat(refusal()).contains(TOOLBOX + ": no such file");
    }

    @Test
    void otherFolderIsRefusedWithItsCause() throws IOException {
        Files.writeString(folder.resolve("SHA256SUMS"), checksums + "<html>\n");
        assertThat(refusal()).contains("SHA256SUMS:5");

        Files.writeString(folder.resolve("SHA256SUMS"), "");
        assertThat(refusal()).contains("must list one chart");

        Files.delete(folder.resolve("SHA256SUMS"));
        assertThat(refusal()).contains("has no SHA256SUMS");
    }

    /** None of these folders holds an image, so no registry is ever asked. */
    private String refusal() {
        Cli cli = Cli.run("push", folder, "registry.invalid/paddock");
        assertThat(cli.code()).isEqualTo(1);
        return cli.err();
    }
}
