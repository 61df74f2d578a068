package dev.paddock.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class JsonTest {
    private static final Path VECTORS = Path.of("../../shared/conformance/rfc8785");

    @Test
    void canonicalFormSortsByUtf16AndWritesNumbersAsEcmaScriptDoes() {
        String json = "{\"\\ufb01\": 1e21, \"\\ud83d\\ude00\": 1.0, \"a\": [-0.0, 1e-7, \"\\u00e9\\/\\u001f\"]}";

        assertThat(new String(Json.canonical(Json.read(json)), UTF_8))
                .isEqualTo("{\"a\":[0,1e-7,\"é/\\u001f\"],\"😀\":1,\"ﬁ\":1e+21}");
    }

    @Test
    void canonicalFormMatchesThePublishedVectors() throws IOException {
        assumeTrue(Files.isDirectory(VECTORS), "the RFC 8785 vectors are not in " + VECTORS);
        try (var inputs = Files.list(VECTORS.resolve("input"))) {
            assertThat(inputs.toList())
                    .isNotEmpty()
                    .allSatisfy(input -> assertThat(VECTORS.resolve("output").resolve(input.getFileName()))
                            .hasBinaryContent(Json.canonical(Json.read(Files.readString(input)))));
        }
    }
}
