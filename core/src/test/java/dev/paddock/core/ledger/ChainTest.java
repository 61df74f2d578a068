package dev.paddock.core.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ChainTest {
    private static final int LENGTH = 8;

    private final Random random = new Random(4);

    @Test
    void entryIsHashedWithItsPlaceAndWithoutItsHash() {
        ObjectNode entry = Json.object().put("type", "a").put("hash", "stale");

        Chain chain = Chain.EMPTY.append(entry);

        String hashed = "{\"previousHash\":\"sha256:%s\",\"sequence\":1,\"type\":\"a\"}".formatted("0".repeat(64));
        assertThat(chain).isEqualTo(new Chain(1, Digest.of(hashed.getBytes(UTF_8))));
        assertThat(entry.get("hash").asText()).isEqualTo(chain.head().toString());
    }

    @Test
    void entriesVerifyAfterBeingWrittenAndRead() {
        List<JsonNode> entries = entries();

        Chain chain = verify(
                entries.stream().map(entry -> Json.read(entry.toPrettyString())).toList());

        assertThat(chain.length()).isEqualTo(LENGTH);
        assertThat(chain.head()).hasToString(entries.getLast().get("hash").asText());
    }

    @Test
    void anyChangeShowsAtTheEntryWhereItWasMade() {
        for (int round = 0; round < 400; round++) {
            List<JsonNode> entries = entries();
            int at = random.nextInt(LENGTH - 1);
            var entry = (ObjectNode) entries.get(at);
            String field = List.of("size", "sequence", "previousHash", "hash").get(random.nextInt(4));
            switch (round % 6) {
                case 0 -> entry.put(field, "other");
                case 1 -> entry.remove(field);
                case 2 -> entry.putNull("added");
                case 3 -> entries.remove(at);
                case 4 -> entries.set(at, Json.read(random.nextBoolean() ? "[]" : "7"));
                default -> Collections.swap(entries, at, at + 1);
            }

            assertThatIllegalArgumentException()
                    .isThrownBy(() -> verify(entries))
                    .withMessageStartingWith("entry %d ", at + 1);
        }
    }

    @Test
    void entryThatWasHashedAnewBreaksTheNext() {
        List<JsonNode> entries = entries();

        verify(entries.subList(0, 2)).append(((ObjectNode) entries.get(2)).put("size", -1));

        assertThatIllegalArgumentException().isThrownBy(() -> verify(entries)).withMessageStartingWith("entry 4 ");
    }

    private List<JsonNode> entries() {
        var entries = new ArrayList<JsonNode>();
        Chain chain = Chain.EMPTY;
        while (entries.size() < LENGTH) {
            ObjectNode entry = Json.object().put("path", "我的 文件").put("size", random.nextLong(1L << 53));
            chain = chain.append(entry);
            entries.add(entry);
        }
        return entries;
    }

    private static Chain verify(List<JsonNode> entries) {
        Chain chain = Chain.EMPTY;
        for (JsonNode entry : entries) {
            chain = chain.verify(entry);
        }
        return chain;
    }
}
