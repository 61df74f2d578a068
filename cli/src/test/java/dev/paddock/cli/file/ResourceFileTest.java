package dev.paddock.cli.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import dev.paddock.core.RefusedException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResourceFileTest {
    private static List<JsonNode> trees(String text) {
        return new ResourceFile(Path.of("f.yaml"), text)
                .resources().stream().map(Resource::tree).toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            off                       | false
            'off'                     | "off"
            !!str yes                 | "yes"
            y                         | true
            oFF                       | "oFF"
            1.10                      | 1.1
            3e5                       | 300000
            2.0                       | 2
            0x1F                      | 31
            0o17                      | 15
            017                       | 15
            019                       | 19
            -0b11                     | -3
            1_000                     | 1000
            1:30                      | "1:30"
            2027.01.05.1              | "2027.01.05.1"
            2027-01-05T01:00:00+01:00 | "2027-01-05T01:00:00+01:00"
            [a, ~]                    | ["a", null]
            {a: null, 1: b, on: c}    | {"1": "b", "true": "c"}
            """)
    void valuesReadAsKubectlReadsThem(String yaml, String json) {
        assertThat(trees("v: " + yaml).getFirst().get("v")).isEqualTo(Json.read(json));
    }

    @Test
    void mergesTakeTheFirstSourceAndYieldToLaterKeys() {
        JsonNode tree = trees("a: &a {p: 1, q: 1, r: 1}\nb: &b {p: 2, s: 2}\nc: {<<: [*a, *b], q: 3, r: null}")
                .getFirst();

        assertThat(tree.get("c")).isEqualTo(Json.read("{\"p\": 1, \"q\": 3, \"s\": 2}"));
    }

    @Test
    void aBlockOnTheLastLineKeepsItsLineBreak() {
        assertThat(trees("v: |\r\n  a\r\n  b").getFirst().get("v").asText()).isEqualTo("a\nb\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "---\n# nothing\n---\na: 1\n--- # next\na: 2\n---\n",
                "{\n\t\"a\": 1\n}\n{\"a\": 2.0}",
                "{\"a\": 1}\n---\n{\"a\": 2}",
                "kind: List\nitems: [{a: 1}, {a: 2}]"
            })
    void everyDocumentIsRead(String text) {
        assertThat(trees(text)).containsExactly(Json.read("{\"a\": 1}"), Json.read("{\"a\": 2}"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aByteOrderMarkIsNotContent(String encoding, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("f.yaml"), "\uFEFFv: café", Charset.forName(encoding));

        assertThat(ResourceFile.read(file).resources().getFirst().tree()).isEqualTo(Json.read("{\"v\": \"café\"}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a: 1;a: 2                      | f.yaml:2: the key "a" appears twice
            a: &a {p: 1};b: {p: 2, <<: *a} | f.yaml:2: << sets "p" again
            a: &a [*a]                     | f.yaml:1: *a has no complete anchor
            a: &a 1;---;b: *a              | f.yaml:3: *a has no complete anchor
            a: 1;b: .inf                   | f.yaml:2: .inf is not a number
            a: {{ .Values.a }}             | f.yaml:1: a key must be text
            a: 1; b: 2                     | f.yaml:2: not YAML
            {"a": 1,;"b": [}               | f.yaml:2: not JSON
            """)
    void aFaultNamesItsLine(String lines, String message) {
        assertThatThrownBy(() -> trees(lines.replace(';', '\n')))
                .isInstanceOf(RefusedException.class)
                .hasMessageStartingWith(message);
    }

    @Test
    void boundlessInputIsRefused() {
        var bomb = new StringBuilder("a0: &a0 x\n");
        for (int i = 1; i < 40; i++) {
            bomb.append("a%d: &a%<d [*a%d, *a%<d]\n".formatted(i, i - 1));
        }

        assertThatThrownBy(() -> trees(bomb.toString())).hasMessageContaining("aliases expand");
        assertThatThrownBy(() -> trees("[".repeat(100_000))).hasMessageContaining("levels deep");
    }
}
