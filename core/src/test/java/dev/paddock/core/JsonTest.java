package dev.paddock.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Collectors;
import org.erdtman.jcs.JsonCanonicalizer;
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
    void canonicalFormIsThatOfTheReferenceImplementation() throws IOException {
        var random = new Random(8785);
        for (int i = 0; i < 2000; i++) {
            JsonNode tree = Json.object().set("any", any(random, 3));

            assertThat(Json.canonical(tree)).isEqualTo(new JsonCanonicalizer(tree.toString()).getEncodedUTF8());
        }
    }

    private static JsonNode any(Random random, int depth) {
        var nodes = JsonNodeFactory.instance;
        return switch (random.nextInt(depth == 0 ? 7 : 10)) {
            case 0 -> nodes.numberNode(random.nextLong() >> random.nextInt(64));
            case 1 -> nodes.numberNode(random.nextGaussian() * Math.pow(10, random.nextInt(-30, 30)));
            case 2 -> nodes.numberNode(random.nextFloat());
            case 3 -> nodes.numberNode(new BigInteger(80, random));
            case 4 -> nodes.numberNode(BigDecimal.valueOf(random.nextLong(), random.nextInt(-9, 30)));
            case 5 -> random.nextBoolean() ? nodes.nullNode() : nodes.booleanNode(random.nextBoolean());
            case 6 -> nodes.textNode(text(random));
            case 7 -> nodes.arrayNode().add(any(random, depth - 1)).add(any(random, depth - 1));
            default -> {
                ObjectNode object = nodes.objectNode();
                random.ints(random.nextInt(6)).forEach(_ -> object.set(text(random), any(random, depth - 1)));
                yield object;
            }
        };
    }

    private static String text(Random random) {
        int[] planes = {0, 0, 0x2000, 0xd800, 0xfb00, 0x1f600};
        return random.ints(random.nextInt(6), 0, 0x100)
                .mapToObj(low -> Character.toString(planes[random.nextInt(planes.length)] + low))
                .collect(Collectors.joining());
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
