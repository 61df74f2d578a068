package dev.paddock.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.Cli;
import dev.paddock.core.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bundle cases of sigstore-conformance, and further faults made from its good bundles. */
@EnabledIf(value = "present", disabledReason = "the sigstore-conformance cases are not beside this checkout")
class ConformanceTest {
    private static final Path CASES = Path.of("../../shared/conformance/sigstore");
    private static final String BUNDLE = "bundle.sigstore.json";
    private static final String ENTRY = "/verificationMaterial/tlogEntries/0";
    private static final String CHECKPOINT = ENTRY + "/inclusionProof/checkpoint/envelope";
    private static final String IDENTITY =
            "https://github.com/sigstore-conformance/extremely-dangerous-public-oidc-beacon"
                    + "/.github/workflows/extremely-dangerous-oidc-beacon.yml@refs/heads/main";

    @TempDir
    Path scratch;

    static boolean present() {
        return Files.isDirectory(CASES);
    }

    @TestFactory
    Stream<DynamicTest> everyCaseGetsItsAnswer() throws IOException {
        try (var entries = Files.list(CASES)) {
            return entries.filter(Files::isDirectory).sorted().toList().stream()
                    .map(folder -> dynamicTest(folder.getFileName().toString(), () -> {
                        Cli result = verify(folder, folder.resolve(BUNDLE));
                        if (folder.toString().endsWith("_fail")) {
                            assertRefused(result, "");
                        } else {
                            assertThat(result.code()).as(result.err()).isZero();
                        }
                    }));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "happy-path-v0.3, /mediaType, 0\\.3, 9.9, mediaType",
        "happy-path-v0.3, /messageSignature/signature, ^., !, base64",
        "happy-path-v0.3, /messageSignature/signature, (?<=^.{20}).{4}, AAAA, not made with this key",
        "happy-path-v0.3, " + ENTRY + "/logIndex, ^, -, negative",
        "happy-path-v0.3, " + ENTRY + "/kindVersion/kind, .+, dsse, another kind",
        "happy-path-v0.3, " + ENTRY + "/inclusionProof/logIndex, .+, 1, inclusion proof",
        "happy-path-v0.3, " + CHECKPOINT + ", (— \\S+ ).{4}, $1AAAA, has not signed",
        "rekor2-happy-path, " + CHECKPOINT + ", (— \\S+ ).{4}, $1AAAA, has not signed",
        "rekor2-happy-path, " + CHECKPOINT + ", — \\S+, — other.example.com, has not signed",
        "rekor2-happy-path, " + CHECKPOINT + ", \\n.{43}=\\n, '', checkpoint",
        "rekor2-happy-path, " + CHECKPOINT + ", ^, other., does not verify",
        "rekor2-dsse-happy-path, /dsseEnvelope/payloadType, .+, text/plain, type",
        "happy-path-intoto-in-dsse-v3, /dsseEnvelope/payload, ^.{4}, ICAg, in-toto",
        "rekor2-happy-path, /verificationMaterial/timestampVerificationData/rfc3161Timestamps/0/signedTimestamp,"
                + " .{4}(?=.{12}$), AAAA, timestamp"
    })
    void oneFaultInAGoodBundleIsRefused(String name, String pointer, String pattern, String replacement, String why)
            throws IOException {
        assertRefused(changed(name, pointer, text -> text.replaceFirst(pattern, replacement)), why);
    }

    @Test
    void aLogMaySignItsCheckpointWithASecondKey() throws IOException {
        Cli result = changed(
                "rekor2-happy-path", CHECKPOINT, text -> text.replaceFirst("(— \\S+ ).{8}(.*\n)", "$1AAAAAAAA$2$0"));

        assertThat(result.code()).as(result.err()).isZero();
    }

    @Test
    void theFirstVersionOfTheFormatVerifies() throws IOException {
        assertThat(changed("happy-path-v0.2", "/mediaType", text -> text.replace("0.2", "0.1"))
                        .code())
                .isZero();
    }

    private Cli changed(String name, String pointer, UnaryOperator<String> change) throws IOException {
        JsonNode bundle = Json.read(Files.readString(CASES.resolve(name).resolve(BUNDLE)));
        var field = JsonPointer.compile(pointer);
        String before = bundle.at(field).asText();
        assertThat(change.apply(before)).isNotEqualTo(before);
        bundle.withObject(field.head()).put(field.last().getMatchingProperty(), change.apply(before));
        return verify(CASES.resolve(name), Files.writeString(scratch.resolve(BUNDLE), bundle.toString()));
    }

    private static void assertRefused(Cli result, String why) {
        assertThat(result.code()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).hasLineCount(1).contains(why).doesNotContain("Exception");
    }

    private static Cli verify(Path folder, Path bundle) throws IOException {
        var words = new ArrayList<Object>(List.of("verify", "bundle", "--bundle", bundle));
        words.addAll(List.of("--trusted-root", file(folder, "trusted_root.json", "public-good-trusted-root.json")));
        words.addAll(
                Files.exists(folder.resolve("key.pub"))
                        ? List.of("--key", folder.resolve("key.pub"))
                        : List.of(
                                "--certificate-identity",
                                text(folder.resolve("identity"), IDENTITY),
                                "--certificate-oidc-issuer",
                                text(folder.resolve("issuer"), "https://token.actions.githubusercontent.com")));
        words.add(file(folder, "artifact", "a.txt"));
        return Cli.run(words.toArray());
    }

    private static Path file(Path folder, String name, String common) {
        return Files.exists(folder.resolve(name)) ? folder.resolve(name) : CASES.resolve(common);
    }

    private static String text(Path file, String otherwise) throws IOException {
        return Files.exists(file) ? Files.readString(file).strip() : otherwise;
    }
}
