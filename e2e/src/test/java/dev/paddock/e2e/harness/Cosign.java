package dev.paddock.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Signature;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/** A key pair in cosign's files, and signatures made with it without Paddock's code. Nothing here contacts anyone. */
public record Cosign(Path folder, PrivateKey key) {

    /** The key that every test's Org trusts. */
    public static final Cosign TRUSTED = generate();

    public enum Format {
        COSIGN_3_BUNDLE,
        COSIGN_3_BARE,
        COSIGN_2_BARE,
        COSIGN_2_BUNDLE
    }

    public static Cosign generate() {
        var key = new Cosign(Env.scratch(), Unchecked.call(() -> {
            var generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            return generator.generateKeyPair().getPrivate();
        }));
        String pem = "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
                .formatted(
                        "PRIVATE KEY",
                        Base64.getMimeEncoder().encodeToString(key.key().getEncoded()));
        Unchecked.call(() -> Files.writeString(key.folder().resolve("plain.pem"), pem));
        Command.run(
                        "cosign",
                        "import-key-pair",
                        "--key",
                        key.file("plain.pem"),
                        "--output-key-prefix",
                        key.file("cosign"))
                .succeeded();
        Command.run("cosign", "signing-config", "create", "--out", key.file("signing-config.json"))
                .succeeded();
        Command.run("cosign", "trusted-root", "create", "--out", key.file("trusted-root.json"))
                .succeeded();
        return key;
    }

    public String privateKeyFile() {
        return file("cosign.key");
    }

    public String publicKey() {
        return Unchecked.call(() -> Files.readString(folder.resolve("cosign.pub")));
    }

    /** The bytes that are hashed and signed. */
    public static String canonical(JsonNode value) {
        return Command.run(value.toString(), List.of("jq", "-cjS", ".")).succeeded();
    }

    /** A bare signature like cosign's, for the many tests that are about something else. Starting cosign is slow. */
    String signQuickly(JsonNode value) {
        return Unchecked.call(() -> {
            var signer = Signature.getInstance("SHA256withECDSA");
            signer.initSign(key);
            signer.update(canonical(value).getBytes(UTF_8));
            return Base64.getEncoder().encodeToString(signer.sign());
        });
    }

    /** The signature exactly as cosign wrote it. */
    public String sign(JsonNode value, Format format) {
        Path out = Env.scratch().resolve("signature");
        List<String> command = switch (format) {
            case COSIGN_3_BUNDLE ->
                List.of(
                        "cosign",
                        "sign-blob",
                        "--bundle=" + out,
                        "--signing-config=" + file("signing-config.json"),
                        "--trusted-root=" + file("trusted-root.json"));
            case COSIGN_3_BARE ->
                List.of(
                        "cosign",
                        "sign-blob",
                        "--output-signature=" + out,
                        "--tlog-upload=false",
                        "--use-signing-config=false",
                        "--new-bundle-format=false");
            case COSIGN_2_BARE ->
                List.of(Env.get("PADDOCK_COSIGN2"), "sign-blob", "--output-signature=" + out, "--tlog-upload=false");
            case COSIGN_2_BUNDLE ->
                List.of(Env.get("PADDOCK_COSIGN2"), "sign-blob", "--bundle=" + out, "--tlog-upload=false");
        };
        Command.run(
                        canonical(value),
                        Stream.concat(command.stream(), Stream.of("--yes", "--key=" + privateKeyFile(), "-"))
                                .toList())
                .succeeded();
        return Unchecked.call(() -> Files.readString(out));
    }

    private String file(String name) {
        return folder.resolve(name).toString();
    }
}
