package dev.paddock.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            { "b": [2, 1], "a": {"d": null, "c": true} } | {"a":{"c":true,"d":null},"b":[2,1]}
            [1.0, 1e3, -0.0, 0.000001, 1e-7, 1e21]       | [1,1000,0,0.000001,1e-7,1e+21]
            [9007199254740991]                           | [9007199254740991]
            ["\\u00e9\\/<", "\\u000a\\u001F"]            | ["é/<","\\n\\u001f"]
            {"ﬁ": 1, "😀": 2, "a": 3, "B": 4}            | {"B":4,"a":3,"😀":2,"ﬁ":1}
            """)
    void canonicalFormIsRfc8785(String written, String canonical) {
        assertThat(Json.canonical(Json.read(written))).asString(UTF_8).isEqualTo(canonical);
    }

    @Test
    void hashFollowsTheValueAndNotItsLayout() {
        var random = new Random(3);
        for (int round = 0; round < 300; round++) {
            var fields = new ArrayList<>(random.ints(0, 1000)
                    .distinct()
                    .limit(1 + random.nextInt(8))
                    .mapToObj(key -> "\"k%d\": [%d, {\"a\": \"é\"}]".formatted(key, random.nextInt()))
                    .toList());
            Digest hash = hash(fields, ",");
            Collections.shuffle(fields, random);

            assertThat(hash(fields, " ,\r\n\t")).isEqualTo(hash);
            fields.set(0, fields.getFirst().replace('é', 'e'));
            assertThat(hash(fields, ",")).isNotEqualTo(hash);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"a\": 1, \"a\": 1}", "[{\"a\": 1, \"\\u0061\": 2}]", "{} {}", "{\"a\": 1,}", "[NaN]"})
    void whatReadersCouldDisagreeOnIsRefused(String text) {
        assertThatThrownBy(() -> Json.read(text)).isInstanceOf(UncheckedIOException.class);
    }

    @Test
    void nestingEndsAt64Levels() {
        assertThat(Json.read("[".repeat(64) + "]".repeat(64)).isArray()).isTrue();
        assertThatThrownBy(() -> Json.read("[".repeat(65) + "]".repeat(65))).hasMessageContaining("depth");
    }

    private static Digest hash(List<String> fields, String separator) {
        return Json.hash(Json.read(fields.stream().collect(joining(separator, "{", "}"))));
    }
}
