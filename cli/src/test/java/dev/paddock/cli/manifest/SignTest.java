package dev.paddock.cli.manifest;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.Cli;
import dev.paddock.cli.file.ResourceFile;
import dev.paddock.core.Json;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledIf(value = "cosignIsSetUp", disabledReason = "needs cosign on PATH and COSIGN_PASSWORD set, as ./dev test has")
class SignTest {
    private static final String IMAGE = "registry.example.com/runner@sha256:" + "1".repeat(64);
    private static final String TOOLBOX = """
            # The toolbox.
            apiVersion: paddock.dev/v1alpha1
            kind: RunnerManifest
            metadata: {name: toolbox}
            spec:
              manifest:
                org: acme # ours
                name: toolbox
                environment: production
                runnerVersion: "1.10"
                image: %s
                eventSchemaVersion: v1
                allowedOps: [exec_argv]
                allowedExecutables: [jq, "true"]
                networkPolicy: "off"
                maxRuntimeMs: 300000
                maxOutputBytes: 1048576
                createdAt: "2025-01-01T02:00:00+02:00"
                expiresAt: "2127-01-01T00:00:00Z"
              pool: {size: 1}
            """.formatted(IMAGE);
    private static final String UNDATED = TOOLBOX.replaceAll(" +(created|expires)At.*\n", "");

    @TempDir
    static Path keys;

    @TempDir
    Path folder;

    static boolean cosignIsSetUp() {
        return System.getenv("COSIGN_PASSWORD") != null
                && Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .anyMatch(directory -> Files.isExecutable(Path.of(directory, "cosign")));
    }

    @BeforeAll
    static void createKeyAndOrg() throws IOException, InterruptedException {
        var cosign = new ProcessBuilder("cosign", "generate-key-pair").directory(keys.toFile());
        assertThat(cosign.start().waitFor()).isZero();
        Files.writeString(
                keys.resolve("org.yaml"),
                """
                kind: Org
                metadata: {name: acme}
                spec:
                  policy: {redactPatterns: [secret]}
                  signers:
                    - name: release
                      publicKey: |
                """ + Files.readString(keys.resolve("cosign.pub")).indent(8));
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }

    private static Cli run(List<Object> words, Object... more) {
        return Cli.run(Stream.concat(words.stream(), Stream.of(more)).toArray());
    }

    private static Cli sign(Object... more) {
        return run(
                List.of(
                        "manifest",
                        "sign",
                        "--key",
                        keys.resolve("cosign.key"),
                        "--org-file",
                        keys.resolve("org.yaml")),
                more);
    }

    private static Cli verify(Object... more) {
        return run(List.of("manifest", "verify", "--org-file", keys.resolve("org.yaml")), more);
    }

    private static JsonNode signed(Path file, Object... more) throws IOException {
        Cli result = sign(Stream.concat(Stream.of(file), Stream.of(more)).toArray());
        assertThat(result.code()).as(result.err()).isZero();
        assertThat(verify(file).out()).contains("signed by release");
        return ResourceFile.read(file)
                .resources("RunnerManifest")
                .getFirst()
                .tree()
                .at("/spec/manifest");
    }

    @Test
    void signingAddsItsFieldsAndChangesNothingElse() throws IOException {
        String before = "kind: ConfigMap\ndata: {a: off} # kept\n---\n" + UNDATED + "---\n# last\n";
        Path file = write("toolbox.yaml", before);

        JsonNode manifest = signed(file, "--valid-for", "1h30m");

        assertThat(Files.readString(file).replaceAll(" +(policyHash|createdAt|expiresAt|signature): .*\n", ""))
                .isEqualTo(before);
        assertThat(manifest.path("policyHash").asText())
                .isEqualTo(Json.hash(Json.read("{\"redactPatterns\":[\"secret\"]}"))
                        .toString());
        assertThat(Duration.between(time(manifest, "createdAt"), time(manifest, "expiresAt")))
                .hasMinutes(90);
        assertThat(verify(file, "--valid-for", "1h").code()).isZero();
        assertThat(verify(file, "--valid-for", "2h").err()).contains("manifest_expired");
    }

    @Test
    void filesAsPeopleWriteThemGetTheSameHash() throws IOException {
        JsonNode clean = signed(write("clean.yaml", TOOLBOX));
        Path unquoted = write("unquoted.yaml", TOOLBOX.replace("\"", ""));
        Path windows =
                write("windows.yaml", "\uFEFF" + TOOLBOX.replace("\n", "\r\n").strip());
        Path wide = Files.write(folder.resolve("wide.yaml"), ("\uFEFF" + TOOLBOX).getBytes(UTF_16LE));
        JsonNode tree = new ResourceFile(folder, TOOLBOX).resources().getFirst().tree();

        for (Path file : List.of(
                unquoted,
                windows,
                wide,
                write("space.yaml", TOOLBOX.replace("\"2127-01-01T00:00:00Z\"", "2127-01-01 00:00:00Z")),
                write("empty-field.yaml", TOOLBOX.replace("    allowedOps", "    allowedTools:\n    allowedOps")),
                write("numbers.yaml", TOOLBOX.replace("300000", "3e5").replace("1048576", "1_048_576")),
                write("list.json", "{\"kind\": \"List\", \"items\": [" + tree.toPrettyString() + "]}"))) {
            assertThat(signed(file)).as("%s", file).isEqualTo(clean);
        }
        assertThat(unquoted).content().contains("\"1.10\"", "\"off\"", "\"true\"", "\"2025-01-01T02:00:00+02:00\"");
        assertThat(Files.readString(windows)).startsWith("\uFEFF#").doesNotContainPattern("[^\r]\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            allowedOps     | allowedOp        | unknown field "spec.manifest.allowedOp"
            exec_argv      | exec             | spec.manifest.allowedOps[0] can't be "exec"; it is one of
            production     | prod             | spec.manifest.environment can't be "prod"
            jq             | /usr/bin/jq      | spec.manifest.allowedExecutables[0] can't be
            02:00:00       | 02:00            | spec.manifest.createdAt can't be
            300000         | 99999999999      | spec.manifest.maxRuntimeMs must be at most
            @sha256        | :v1 #            | by its digest
            pool           | pol              | spec has no field "pol"
            name: toolbox} | name: toolbox    | not YAML
            runnerVersion  | environment      | appears twice
            """)
    void whatTheClusterWouldRefuseLeavesEveryFileAlone(String good, String bad, String message) throws IOException {
        Path first = write("a.yaml", TOOLBOX);
        write("b.yaml", TOOLBOX.replace(good, bad));

        Cli result = sign(folder);

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.err()).hasLineCount(1).contains("b.yaml:", message);
        assertThat(first).hasContent(TOOLBOX);
    }

    @Test
    void anInvisibleCauseIsNamed() throws IOException {
        assertThat(sign(write("mac.yaml", TOOLBOX.replace('\n', '\r'))).err()).contains("carriage return");
        assertThat(sign(write("web.yaml", TOOLBOX.replace("org: ", "org:\u00a0").replace(" # ours", "")))
                        .err())
                .contains("no-break space");
    }

    @Test
    void aFolderGetsTheImageOnlyWhereItsRepositoryIsNamed() throws IOException {
        String next = IMAGE.replace('1', '2');
        Path toolbox = write("toolbox.yaml", TOOLBOX);
        Path browser =
                write("more/browser.yml", TOOLBOX.replace("toolbox", "browser").replace("runner@", "web@"));
        Path template = write("template.yaml", "{{ not: yaml");
        Path hidden = write(".git/old.yaml", TOOLBOX);

        assertThat(sign(folder, "--image", next).out()).hasLineCount(2);

        assertThat(verify(folder).code()).isZero();
        assertThat(toolbox).content().contains(next);
        assertThat(browser).content().contains("web@sha256:111");
        assertThat(template).hasContent("{{ not: yaml");
        assertThat(hidden).hasContent(TOOLBOX);
    }

    @Test
    void changedTermsFailToVerifyAndAreSignedAsNewerThanTheOldOnes() throws IOException {
        Path file = write("toolbox.yaml", TOOLBOX);
        JsonNode first = signed(file);
        assertThat(signed(file)).isEqualTo(first);

        Files.writeString(file, Files.readString(file).replace("[jq, ", "["));
        Cli refused = verify(file, "-o", "json");
        JsonNode second = signed(file);

        assertThat(refused.code()).isEqualTo(1);
        assertThat(Json.read(refused.out()).path("reason").asText()).isEqualTo("signature_invalid");
        assertThat(time(second, "createdAt")).isAfter(time(first, "createdAt"));
        assertThat(second.get("expiresAt")).isEqualTo(first.get("expiresAt"));
    }

    @Test
    void aKeyReferenceGoesToCosignAndItsFailureIsOneLine() throws IOException {
        Path file = write("toolbox.yaml", TOOLBOX);

        Cli result =
                Cli.run("manifest", "sign", file, "--key", "env://NO_SUCH_KEY", "--org-file", keys.resolve("org.yaml"));

        assertThat(result.err()).hasLineCount(1).contains("cosign failed", "NO_SUCH_KEY");
        assertThat(file).hasContent(TOOLBOX);
    }

    private static Instant time(JsonNode manifest, String field) {
        return Instant.parse(manifest.path(field).asText());
    }
}
