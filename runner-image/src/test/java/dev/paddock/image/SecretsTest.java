package dev.paddock.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every key and token here is made when the test runs. */
class SecretsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"EC", "Ed25519", "RSA"})
    void privateKeyIsFoundInEachFormButItsPublicKeyIsNot(String algorithm)
            throws GeneralSecurityException, IOException {
        var generator = KeyPairGenerator.getInstance(algorithm);
        if (algorithm.equals("RSA")) {
            generator.initialize(1024);
        }
        KeyPair pair = generator.generateKeyPair();
        byte[] der = pair.getPrivate().getEncoded();

        for (String label :
                List.of("", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED ", "ENCRYPTED SIGSTORE ", "ENCRYPTED COSIGN ")) {
            String pem = pem(label + "PRIVATE KEY", der);
            assertThat(find(pem)).as(label).contains("a private key");
            assertThat(find("{\"key\": \"" + pem.replace("\r\n", "\\n") + "\"}"))
                    .as("%sin JSON", label)
                    .isPresent();
            assertThat(find("key: " + Base64.getEncoder().encodeToString(pem.getBytes(ISO_8859_1))))
                    .as("%sas base64", label)
                    .isPresent();
        }
        assertThat(find(new String(der, ISO_8859_1))).contains("a private key");
        assertThat(find(pem("PUBLIC KEY", pair.getPublic().getEncoded()))).isEmpty();
        assertThat(find(new String(pair.getPublic().getEncoded(), ISO_8859_1))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "AKIA, 16, an AWS access key",
        "ghp_, 36, a GitHub token",
        "github_pat_, 82, a GitHub token",
        "glpat-, 20, a GitLab token",
        "xoxb-1234567890-, 24, a Slack token",
        "npm_, 36, an npm token",
        "pypi-AgE, 60, a PyPI token",
        "AIza, 35, a Google API key",
        "sk_live_, 24, a Stripe key",
        "sk-proj-, 48, an API key",
        "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhZGEifQ., 43, a JSON web token"
    })
    void tokenIsFoundWhereverAChunkEnds(String start, int length, String kind) throws IOException {
        String token = start + "Q".repeat(length);
        int cut = 1 + new Random(length).nextInt(token.length() - 1);

        assertThat(find(" ".repeat(Secrets.CHUNK - cut) + token + "\n")).contains(kind);
        assertThat(find("a token starts with " + start + "\n")).isEmpty();
    }

    @Test
    void codeThatOnlyMentionsKeysIsLeftAlone() throws IOException {
        var noise = new byte[3 * Secrets.CHUNK];
        new Random(1).nextBytes(noise);

        assertThat(find("HEADER = b\"-----BEGIN OPENSSH PRIVATE KEY-----\"\nFOOTER = 1"))
                .isEmpty();
        assertThat(find("id = AKIA" + "IOSFODNN7EXAMPLE")).isEmpty();
        assertThat(find(new String(noise, ISO_8859_1))).isEmpty();
        assertThat(find("eyJ".repeat(Secrets.CHUNK))).isEmpty();
    }

    @Test
    void credentialsFileIsFoundByItsName() throws IOException {
        Path content = Files.writeString(folder.resolve("content"), "PASSWORD=x");

        assertThat(Secrets.in(Path.of("/app/.env"), content)).contains("credentials");
        assertThat(Secrets.in(Path.of("/app/.env.production"), content)).contains("credentials");
        assertThat(Secrets.in(Path.of("/app/.env.example"), content)).isEmpty();
    }

    private Optional<String> find(String content) throws IOException {
        return Secrets.in(Path.of("/file"), Files.writeString(folder.resolve("content"), content, ISO_8859_1));
    }

    private static String pem(String label, byte[] der) {
        return "-----BEGIN %s-----\r\n%s\r\n-----END %1$s-----\r\n"
                .formatted(label, Base64.getMimeEncoder().encodeToString(der));
    }
}
