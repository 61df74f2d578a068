package dev.paddock.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.SimpleFileServer;
import dev.paddock.cli.Cli;
import dev.paddock.sigstore.TestSigstore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrustedRootTest {
    private final Instant tomorrow = Instant.now().plusSeconds(86_400);
    private TestSigstore sigstore;
    private TufRepository repository;

    @TempDir
    Path folder;

    @TempDir
    Path cache;

    @BeforeEach
    void createRepository() throws IOException {
        sigstore = new TestSigstore();
        repository = new TufRepository(folder);
    }

    private Cli fetch(Object mirror) {
        return Cli.run("trusted-root", "--mirror", mirror, "--root", repository.firstRoot(), "--cache-dir", cache);
    }

    private static void assertRefused(Cli result, String why) {
        assertThat(result.code()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).hasLineCount(1).containsIgnoringCase(why);
    }

    @Test
    void whatItFetchesOverHttpIsPrintedAndServesVerifyBundle() throws IOException {
        repository.publish(1, sigstore.trustedRoot(), tomorrow);
        Path file = Files.writeString(folder.resolve("file"), "hello");
        Path bundle = Files.writeString(
                folder.resolve("bundle"),
                sigstore.sign(Files.readAllBytes(file), "ci@example.com").toString());
        Object[] verify = {
            "verify",
            "bundle",
            file,
            "--bundle=" + bundle,
            "--cache-dir=" + cache,
            "--certificate-identity=ci@example.com",
            "--certificate-oidc-issuer=" + TestSigstore.ISSUER
        };
        assertRefused(Cli.run(verify), "paddock trusted-root");
        var server = SimpleFileServer.createFileServer(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), folder, SimpleFileServer.OutputLevel.NONE);
        server.start();
        try {
            assertThat(fetch("http://localhost:" + server.getAddress().getPort()))
                    .isEqualTo(new Cli(0, sigstore.trustedRoot(), ""));
        } finally {
            server.stop(0);
        }

        assertThat(Cli.run(verify).code()).isZero();
    }

    @Test
    void itFollowsARotationAndRefusesARollback() throws IOException {
        String next = new TestSigstore().trustedRoot();
        repository.publish(1, sigstore.trustedRoot(), tomorrow);
        assertThat(fetch(folder).out()).isEqualTo(sigstore.trustedRoot());
        assertThat(fetch(folder).out()).isEqualTo(sigstore.trustedRoot());

        repository.rotateKey();
        repository.publish(3, next, tomorrow);
        assertThat(fetch(folder)).isEqualTo(new Cli(0, next, ""));

        repository.publish(2, sigstore.trustedRoot(), tomorrow);
        assertRefused(fetch(folder), "version");
        assertThat(cache.resolve("trusted_root.json")).hasContent(next);
    }

    @Test
    void aChangedTargetIsRefused() throws IOException {
        Path target = repository.publish(1, sigstore.trustedRoot(), tomorrow);
        Files.writeString(target, sigstore.trustedRoot().replace("fulcio", "fulcia"));

        assertRefused(fetch(folder), "hash");
    }

    @Test
    void expiredMetadataIsRefused() throws IOException {
        repository.publish(1, sigstore.trustedRoot(), Instant.now().minusSeconds(60));

        assertRefused(fetch(folder), "expired");
    }

    @Test
    void withoutARootOnlyThePublicInstancesKeysAreTrusted() throws IOException {
        repository.publish(1, sigstore.trustedRoot(), tomorrow);

        assertRefused(Cli.run("trusted-root", "--mirror", folder, "--cache-dir", cache), "does not verify");
    }
}
